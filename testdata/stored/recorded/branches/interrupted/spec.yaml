seed: 1
checkpoint: 1m
data:
  source: data/trees.csv
  target: tree
  validation: none
  ignore: [yield, plot]
network:
  visible: gaussian
  layers:
    - name: sizes
      columns: [height, width]
      size: 4
      units: tanh
      dropout: 0.1
      init: glorot
      pretrain: {method: none}
    - name: looks
      columns: [colour]
      size: 4
      norm: batch
      units: gelu
      init: glorot
      pretrain: {method: none}
    - name: both
      kind: product
      inputs: [sizes, looks]
      units: gaussian
      pretrain: {method: none}
    - inputs: [both, input]
      size: 4
      norm: layer
      add: sizes
      units: silu
      init: glorot
      pretrain: {method: none}
  head: classifier
pretrain:
  method: none
finetune:
  method: adam
  epochs: 3
  batch: 7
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
  dropout: 0
  input_dropout: 0
  refit: none
