# A stored ensemble's first member goes on to predict a quantile.
data: {source: data/trees.csv, target: yield, validation: 0.25}
network: {from: recorded/ensemble/model.safetensors, head: regressor}
finetune: {epochs: 3, batch: 9, rate: 0.02, cost: quantile, quantile: 0.8, keep_better: true}
