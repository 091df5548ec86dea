seed: 1
checkpoint: 1m
data:
  source: data/trees.csv
  target: yield
  validation: none
  ignore: [tree]
network:
  visible: gaussian
  layers:
    - name: factors
      kind: embedding
      columns: [plot, colour]
      size: 3
      units: gaussian
      penalty: 0.1
      init: glorot
      pretrain: {method: none}
    - {name: pairs, kind: pairs, units: gaussian, pretrain: {method: none}}
    - name: amounts
      inputs: [input]
      size: 2
      units: tanh
      init: glorot
      pretrain: {method: none}
    - kind: sum
      inputs: [pairs, amounts]
      units: gaussian
      pretrain: {method: none}
  head: regressor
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
  head_rate: 1
  head_penalty: 0
  dropout: 0
  input_dropout: 0
  refit: none
