seed: 1
checkpoint: 1m
data:
  source: data/trees.csv
  target: yield
  validation: 0.25
network:
  from: recorded/ensemble/model.safetensors
  visible: gaussian
  layers:
    - size: 4
      units: rectified
      init: normal
      init_scale: 0.1
      pretrain: {method: none}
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
  batch: 9
  shuffle: true
  rate: 0.02
  decay: 0
  beta1: 0.9
  beta2: 0.999
  schedule: linear
  warmup: 0.05
  cost: quantile
  quantile: 0.8
  keep_better: true
  head_rate: 1
  head_penalty: 0
  head_epochs: 0
  dropout: 0
  input_dropout: 0
  refit: none
