# A variational autoencoder of binarised MNIST with 50 codes, by the importance-weighted bound.
seed: 1
data:
  source: mnist
network:
  visible: binary
  layers:
    - {size: 384, units: silu}
    - {size: 384, units: silu}
    - {size: 50, units: variational}
  head: decoder
finetune:
  method: soap
  samples: 5
  sample_input: true
  epochs: 42
  batch: 250
  rate: 0.008
  beta1: 0.95
  decay: 0.03
