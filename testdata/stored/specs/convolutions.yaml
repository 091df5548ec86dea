# A stack of convolutions and poolings, pretrained and unrolled.
data: {source: data/pictures, color: gray}
network:
  layers:
    - {kind: conv, size: 3, kernel: 2, padding: same}
    - {kind: pool}
    - {kind: conv, size: 2, stride: 2, padding: 1, units: rectified}
    - {size: 2, units: linear}
pretrain: {method: autoassociator, epochs: 2, batch: 4}
finetune: {epochs: 3, batch: 4, rate: 0.02}
