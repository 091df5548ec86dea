# A detector of windows, with the heights as the clock.
data: {source: data/trees.csv, time: height, window: 3, ignore: [plot, colour, tree]}
network: {visible: gaussian, layers: [{size: 2, units: linear}]}
pretrain: {method: none}
finetune: {epochs: 3, batch: 10}
score: {method: neighbours}
