seed: 1
checkpoint: 1m
tensorboard: true
data:
  source: data/trees.csv
  target: yield
  validation: none
  test_fraction: 0.2
  ignore: [plot]
network:
  visible: gaussian
  layers:
    - size: 4
      units: binary
      init: normal
      init_scale: 0.1
      pretrain: {method: none}
  head: regressor
pretrain:
  method: none
finetune:
  method: adam
  epochs: 3
  batch: 20
  shuffle: true
  rate: 0.001
  decay: 0
  beta1: 0.9
  beta2: 0.999
  schedule: linear
  warmup: 0.05
  head_rate: 1
  head_penalty: 0
  head_epochs: 0
  dropout: 0
  input_dropout: 0
  refit: none
