seed: 1
checkpoint: 1m
data:
  source: data/parcels.csv
  target: price
  validation: none
  na_labels: true
network:
  visible: gaussian
  layers:
    - size: 3
      units: rectified
      init: normal
      init_scale: 0.1
      pretrain: {method: none}
  head: regressor
pretrain:
  method: none
finetune:
  method: adam
  epochs: 3
  batch: 10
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
