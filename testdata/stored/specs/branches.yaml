# A general network: two branches, a product, both norms and a skip connection.
data: {source: data/trees.csv, target: tree, ignore: [yield, plot]}
network:
  visible: gaussian
  layers:
    - {name: sizes, columns: [height, width], size: 4, units: tanh, dropout: 0.1}
    - {name: looks, columns: colour, size: 4, units: gelu, norm: batch}
    - {name: both, kind: product, inputs: [sizes, looks]}
    - {inputs: [both, input], size: 4, units: silu, norm: layer, add: sizes}
  head: classifier
finetune: {epochs: 3, batch: 7, rate: 0.02}
