seed: 1
checkpoint: 1m
data:
  source: data/pictures
  validation: none
  color: gray
  shape: [1, 12, 3]
network:
  visible: binary
  layers:
    - kind: conv
      size: 3
      kernel: 3
      stride: 1
      padding: same
      norm: batch
      add: input
      units: silu
      init: glorot
      pretrain: {method: none}
    - kind: average-pool
      kernel: 3
      stride: 2
      padding: 0
      units: gaussian
      pretrain: {method: none}
  head: classifier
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
  head_rate: 1
  head_penalty: 0
  dropout: 0.1
  input_dropout: 0
  refit: none
