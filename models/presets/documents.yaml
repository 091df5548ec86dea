# Documents in 10 numbers by Hinton and Salakhutdinov's recipe.
seed: 1
data:
  source: reuters-r8
  vocabulary: 2000
network:
  visible: softmax
  layers:
    - {size: 500}
    - {size: 250}
    - {size: 125}
    - {size: 10, units: linear, pretrain: {rate: 0.001}}
  head: decoder
pretrain:
  method: rbm
  epochs: 50
  batch: 100
  rate: 0.1
  momentum: 0.9
  decay: 0.0002
finetune:
  method: cg
  epochs: 50
  batch: 1000
  line_searches: 3
