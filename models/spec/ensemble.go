package spec

import (
	"reflect"
	"slices"

	"github.com/strata/strata/models/internal/catalog"
)

// IsEnsemble reports whether the network has members for several folds.
func (n Network) IsEnsemble() bool { return n.Folds > 1 }

const forSingle = "it is for a single network (network.folds=1), and this is an ensemble"

// unusedInEnsemble finds what an ensemble cannot have, and what only an ensemble can.
func (s *Spec) unusedInEnsemble(m *unusedKeys) {
	n, f := s.Network, s.Finetune
	m.addIf(n.Graph != "" && n.Folds > 0, "network.folds", definedInGo)
	if m.addIf(len(n.Members) > 0 && !n.IsEnsemble(), "network.members", "network.folds is not 2 or more"); !n.IsEnsemble() {
		return
	}
	m.addIf(n.Head != "classifier" && n.Head != "regressor", "network.folds", "an ensemble needs a classifier or a regressor as its head")
	m.addIf(len(n.Members) > 0 && !slices.ContainsFunc(n.Members, func(kind string) bool { return kind != "linear" }), "network.members", "no member has the layers")
	m.addIf(len(slices.Compact(slices.Sorted(slices.Values(n.Members)))) < len(n.Members), "network.members", "it names a kind twice")
	m.addIf(n.Visible != "" && unitType(n.Visible) != "gaussian", "network.visible", "an ensemble takes gaussian inputs")
	m.addIf(f.Method != "" && f.Method != "adam" && f.Method != "soap", "finetune.method", "an ensemble trains by adam or soap")
	m.addIf(f.Epochs != nil && *f.Epochs == 0, "finetune.epochs", "an ensemble would stay untrained")
	m.addIf(f.Cost == "squared_error" && n.Head == "classifier", "finetune.cost", forSingle)
	m.addIf(s.Pretrain.Method != "" && s.Pretrain.Method != "none", "pretrain.method", forSingle)
	for i, l := range n.Layers {
		m.addEach(l, layerPath(i), func(k key, _ reflect.Value) string {
			if slices.Contains([]string{"size", "units", "frozen", "pretrain"}, k.name) {
				return ""
			}
			return forSingle
		})
		m.addEach(l.Pretrain, layerPath(i)+".pretrain", func(k key, v reflect.Value) string {
			if k.name == "method" && v.String() == "none" {
				return ""
			}
			return forSingle
		})
	}
}

// unusedInCost finds the costs of other heads, and the keys of other costs.
func (s *Spec) unusedInCost(m *unusedKeys) {
	f, regresses := s.Finetune, s.Network.Head == "regressor"
	m.addIf(f.Cost == "cross_entropy" && regresses, "finetune.cost", "cross_entropy is for a decoder or a classifier, and the head is regressor")
	m.addIf((f.Cost == "huber" || f.Cost == "quantile") && !regresses, "finetune.cost", f.Cost+" is for a regressor")
	m.addIf(f.HuberDelta != 0 && f.Cost != "huber", "finetune.huber_delta", "the cost is not huber")
	m.addIf(f.Quantile != 0 && f.Cost != "quantile", "finetune.quantile", "the cost is not quantile")
	m.addIf(f.KeepBetter && s.Network.From == "", "finetune.keep_better", "network.from names no model")
	m.addIf(s.Data.Unlabelled == "pretrain" && f.refits(), "data.unlabelled", "finetune.refit trains all stages on the rows with a target")
	m.addIf(s.Data.Unlabelled == "pretrain" && slices.ContainsFunc(s.Network.Layers, func(l Layer) bool {
		return catalog.Methods.Named(s.pretraining(l).method).Supervised || s.inherited(l).Patience != nil
	}), "data.unlabelled", "pretraining needs targets or validation rows")
	m.addIf(s.Data.Unlabelled == "pretrain" && !s.Network.IsEnsemble() && len(s.Network.Layers) > 0 &&
		!slices.ContainsFunc(s.Network.Layers, func(l Layer) bool { return Value(s.inherited(l).Epochs) > 0 }), "data.unlabelled", "no layer is pretrained")
}
