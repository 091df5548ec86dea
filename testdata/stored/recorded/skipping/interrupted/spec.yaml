seed: 1
checkpoint: 1m
data:
  source: data/bits.csv
  validation: none
network:
  visible: binary
  layers:
    - name: first
      size: 4
      units: binary
      init: glorot
      pretrain:
        method: rbm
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
        gibbs_steps: 1
        sample_visible: false
        sample_statistics: false
    - size: 4
      add: first
      units: leaky-rectified
      init: glorot
      pretrain: {method: none}
    - kind: join
      inputs: [layer2, input]
      units: gaussian
      pretrain: {method: none}
    - {size: 2, units: softplus, init: glorot, pretrain: {method: none}}
  head: decoder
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
