# The permuted-MNIST classifier of Hinton and Salakhutdinov's supplement.
# A first run on 50,000 rows finds the training cross-entropy at which the other
# 10,000 have the fewest errors. The run on all rows then stops there.
seed: 1
data:
  source: mnist
  permute: true
  validation: 10000
network:
  visible: binary
  layers:
    - {size: 500}
    - {size: 500}
    - {size: 2000}
  head: classifier
pretrain:
  method: rbm
  epochs: 100
  batch: 100
  rate: 0.1
  momentum: 0.9
  decay: 0.0002
finetune:
  method: sgd
  epochs: 150
  batch: 100
  rate: 0.03
  bias_rate: 0.1
  momentum: 0.8
  head_rate: 5
  head_penalty: 0.00005
  refit: threshold
