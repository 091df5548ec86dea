# MNIST digits in 30 numbers, as well as in the paper, by a quick recipe.
seed: 1
data:
  source: mnist
network:
  visible: binary
  layers:
    - {size: 1000}
    - {size: 500}
    - {size: 250}
    - {size: 30, units: linear}
  head: decoder
pretrain:
  method: rbm
  epochs: 5
finetune:
  method: adam
  epochs: 20
  batch: 200
  rate: 0.002
  decay: 0.01
