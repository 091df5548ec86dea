seed: 1
checkpoint: 1m
data:
  source: data/bits.csv
  validation: none
network:
  visible: binary
  layers:
    - {size: 4, units: tanh, init: glorot, pretrain: {method: none}}
    - {size: 2, units: variational, init: glorot, pretrain: {method: none}}
  head: decoder
pretrain:
  method: none
finetune:
  method: adam
  epochs: 3
  batch: 4
  shuffle: true
  rate: 0.02
  decay: 0
  beta1: 0.9
  beta2: 0.999
  schedule: linear
  warmup: 0.05
  cost: cross_entropy
  dropout: 0
  input_dropout: 0
  samples: 3
  sample_input: true
  refit: none
