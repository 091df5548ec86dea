seed: 1
checkpoint: 1m
data:
  source: data/pictures
  validation: none
  color: gray
network:
  visible: binary
  layers:
    - kind: conv
      size: 3
      kernel: 2
      stride: 1
      padding: same
      units: binary
      init: glorot
      pretrain:
        method: autoassociator
        optimizer: sgd
        epochs: 2
        batch: 4
        shuffle: true
        rate: 0.1
        bias_rate: 0.1
        momentum: 0.9
        initial_momentum: 0.5
        initial_epochs: 5
        decay: 0.0002
        schedule: constant
        warmup: 0
    - kind: pool
      kernel: 2
      stride: 2
      padding: 0
      units: gaussian
      pretrain: {method: none}
    - kind: conv
      size: 2
      kernel: 3
      stride: 2
      padding: 1
      units: rectified
      init: glorot
      pretrain:
        method: autoassociator
        optimizer: sgd
        epochs: 2
        batch: 4
        shuffle: true
        rate: 0.001
        bias_rate: 0.001
        momentum: 0.9
        initial_momentum: 0.5
        initial_epochs: 5
        decay: 0.0002
        schedule: constant
        warmup: 0
    - size: 2
      units: gaussian
      init: glorot
      pretrain:
        method: autoassociator
        optimizer: sgd
        epochs: 2
        batch: 4
        shuffle: true
        rate: 0.001
        bias_rate: 0.001
        momentum: 0.9
        initial_momentum: 0.5
        initial_epochs: 5
        decay: 0.0002
        schedule: constant
        warmup: 0
  head: decoder
pretrain:
  propagate: mean
  share_biases: false
  together: false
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
  refit: none
