# The autoencoder for Olivetti face patches by Hinton and Salakhutdinov's recipe.
seed: 1
data:
  source: olivetti-patches
  scale: none # they come centred, with an average variance of 1
network:
  visible: gaussian
  layers:
    - {size: 2000, pretrain: {rate: 0.001, epochs: 200}}
    - {size: 1000}
    - {size: 500}
    - {size: 30, units: linear, pretrain: {rate: 0.001}}
  head: decoder
pretrain:
  method: rbm
  epochs: 50
  batch: 100
  rate: 0.1
  momentum: 0.9
  decay: 0.0002
finetune:
  method: cg
  epochs: 20
  batch: 1000
  line_searches: 3
