data: {source: data/trees.csv, target: yield, test_fraction: 0.2, ignore: [plot]}
network: {visible: gaussian, layers: [{size: 4}], head: regressor}
tensorboard: true
pretrain: {method: none}
finetune: {epochs: 3, batch: 20}
