# A factorisation machine over two columns of ids, beside a dense layer of the amounts.
data: {source: data/trees.csv, target: yield, ignore: [tree]}
network:
  layers:
    - {name: factors, kind: embedding, columns: [plot, colour], size: 3, penalty: 0.1}
    - {name: pairs, kind: pairs}
    - {name: amounts, inputs: input, size: 2, units: tanh}
    - {kind: sum, inputs: [pairs, amounts]}
  head: regressor
finetune: {epochs: 3, batch: 7, rate: 0.02}
