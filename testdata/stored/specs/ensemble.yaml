# Members for three folds, on rows that count by their target.
data: {source: data/trees.csv, target: yield, weight: yield, seed: 3, unlabelled: drop, ignore: [plot]}
network: {layers: [{size: 4, units: silu}, {size: 3, units: silu}], folds: 3, members: [smooth, coarse, fine, linear], head: regressor}
finetune: {epochs: 3, batch: 12, rate: 0.02, cost: huber, huber_delta: 0.5}
