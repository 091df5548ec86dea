# A deep belief net that predicts an abalone's age from Gaussian inputs (Bengio et al.).
# Their appendix gives no sizes or rates, so these are ours.
seed: 1
data:
  source: abalone
  target: rings
  validation: 0.2
network:
  visible: gaussian
  layers:
    - {size: 30, pretrain: {rate: 0.005}}
    - {size: 30}
  head: regressor
pretrain:
  method: rbm
  sample_visible: true
  sample_statistics: true
  epochs: 100
  batch: 10
  rate: 0.05
  momentum: 0
  decay: 0
finetune:
  method: sgd
  epochs: 1000
  batch: 10
  rate: 0.01
  momentum: 0.8
  patience: 100
