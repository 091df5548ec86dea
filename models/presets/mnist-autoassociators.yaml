# Stacked autoassociators under a classifier (Bengio et al., Algorithms 3 and 5).
# The paper updates after every example; `-set pretrain.batch=1` does that, at a tenth of the rate.
seed: 1
data:
  source: mnist
  validation: 10000
network:
  visible: binary
  layers:
    - {size: 500}
    - {size: 500}
  head: classifier
pretrain:
  method: autoassociator
  epochs: 5
  batch: 20
  rate: 0.1
  momentum: 0
  decay: 0
finetune:
  method: sgd
  epochs: 10
  batch: 20
  rate: 0.1
  momentum: 0.8
  patience: 5
