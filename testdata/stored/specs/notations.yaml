# Units, limits, a flag, free text, and NA as a label.
data: {source: data/parcels.csv, target: price, na_labels: true}
network:
  visible: gaussian
  layers: [{size: 3, units: rectified}]
  head: regressor
pretrain: {method: none}
finetune: {method: adam, epochs: 3, batch: 10}
