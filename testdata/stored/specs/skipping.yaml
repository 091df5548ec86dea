# A general autoencoder, whose first layer is pretrained. Its decoder mirrors the skip connection and the join.
data: {source: data/bits.csv}
network:
  layers:
    - {name: first, size: 4}
    - {size: 4, units: leaky-rectified, add: first}
    - {kind: join, inputs: [layer2, input]}
    - {size: 2, units: softplus}
pretrain: {method: rbm, epochs: 2, batch: 4}
finetune: {epochs: 3, batch: 4, rate: 0.02}
