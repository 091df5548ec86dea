package spec_test

import (
	"fmt"
	"log"

	"github.com/strata/strata/models/spec"
)

func Example() {
	s, err := spec.Parse("deep.yaml", []byte(`
data: {source: mnist}
network:
  layers: [{size: 500}, {size: 30, units: linear}]
finetune: {method: cg, line_searches: 5}
`))
	if err != nil {
		log.Fatal(err)
	}
	notes, err := s.Set("finetune.method=adam")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(notes)
	if s, err = s.Resolve(); err != nil {
		log.Fatal(err)
	}
	for _, l := range s.Network.Layers {
		fmt.Println(l.Size, l.Units, l.Pretrain.Rate, spec.Value(l.Pretrain.Epochs))
	}
	// Output:
	// [dropped finetune.line_searches: it is for cg, and the method is adam]
	// 500 binary 0.1 50
	// 30 gaussian 0.001 50
}

func ExampleParse() {
	_, err := spec.Parse("deep.yaml", []byte("pretrain:\n  epoch: 10\n"))
	fmt.Println(err)
	// Output: deep.yaml:2:3: unknown key "epoch" in pretrain; did you mean "epochs"?
}

func ExampleSpec_Marshal() {
	var s spec.Spec
	s.Data.Source, s.Data.Target = "wine.csv", spec.Columns{"quality"}
	s.Network = spec.Network{Visible: "gaussian", Layers: []spec.Layer{{Size: 64}, {Size: 8}}, Head: "regressor"}
	s.Pretrain.Momentum = new(0.0)
	text, err := s.Marshal(map[string]string{"network.visible": "the columns are measurements", "network.layers.1": "the code"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
	// Output:
	// data:
	//   source: wine.csv
	//   target: quality
	// network:
	//   visible: gaussian # the columns are measurements
	//   layers:
	//     - {size: 64}
	//     - {size: 8} # the code
	//   head: regressor
	// pretrain:
	//   momentum: 0
}
