seed: 1
checkpoint: 1m
data:
  source: data/trees.csv
  target: yield
  validation: none
  weight: yield
  seed: 3
  unlabelled: drop
  ignore: [plot]
network:
  visible: gaussian
  layers:
    - {size: 4, units: silu, pretrain: {method: none}}
    - {size: 3, units: silu, pretrain: {method: none}}
  folds: 3
  members: [smooth, coarse, fine, linear]
  head: regressor
pretrain:
  method: none
finetune:
  method: adam
  epochs: 3
  batch: 12
  shuffle: true
  rate: 0.02
  decay: 0
  beta1: 0.9
  beta2: 0.999
  schedule: linear
  warmup: 0.05
  cost: huber
  huber_delta: 0.5
  dropout: 0
