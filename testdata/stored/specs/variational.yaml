# A variational autoencoder, by the importance-weighted bound.
data: {source: data/bits.csv}
network:
  layers: [{size: 4, units: tanh}, {size: 2, units: variational}]
finetune: {epochs: 3, batch: 4, rate: 0.02, samples: 3, sample_input: true}
