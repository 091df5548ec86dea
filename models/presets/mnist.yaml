# The MNIST autoencoder by Hinton and Salakhutdinov's recipe.
seed: 1
data:
  source: mnist
network:
  visible: binary
  layers:
    - {size: 1000}
    - {size: 500}
    - {size: 250}
    - {size: 30, units: linear, pretrain: {rate: 0.001}}
  head: decoder
pretrain:
  method: rbm
  epochs: 50
  batch: 100
  rate: 0.1
  momentum: 0.9
  decay: 0.0002 # times the rate: the paper's 0.00002
finetune:
  method: cg
  epochs: 200 # what the authors' trial on held-out rows chose; `refit: epochs` repeats that
  batch: 1000
  line_searches: 3
