# A partially supervised first layer under an RBM (Bengio et al., Algorithms 6 and 5).
# The paper updates after every example; `-set pretrain.batch=1` does that, at a tenth of the rate.
seed: 1
data:
  source: mnist
  validation: 10000
network:
  visible: binary
  layers:
    - {size: 500, init: zero, pretrain: {method: partially-supervised, rate: 0.05, supervised_rate: 1, sample_visible: true, sample_statistics: true}}
    - {size: 500, init: zero}
  head: classifier
pretrain:
  method: rbm
  sample_visible: true
  sample_statistics: true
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
