# An autoencoder that is fine-tuned on its worst inputs.
data: {source: data/bits.csv}
network:
  layers: [{size: 3, init: glorot}]
pretrain: {method: none}
finetune: {method: adam, epochs: 3, batch: 4, rate: 0.02, adversarial: 0.3}
