# A general network over sequences of three channels, with a batch norm and a skip connection.
data: {source: data/pictures, color: gray, shape: [1, 12, 3]}
network:
  layers:
    - {kind: conv, size: 3, norm: batch, add: input, units: silu}
    - {kind: average-pool, kernel: 3, stride: 2}
  head: classifier
finetune: {epochs: 3, batch: 4, rate: 0.02, dropout: 0.1}
