package models

import (
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/durable"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/internal/safetensors"
)

// FileName is the model's file in a run's folder.
const FileName = "model.safetensors"

// userPrefix starts the keys of [Model.Metadata] in a file.
const userPrefix = "metadata."

// storedArchitecture has either a Network or the other fields.
type storedArchitecture struct {
	Network string        `json:"network,omitempty"`
	Inputs  int           `json:"inputs,omitempty"`
	Visible string        `json:"visible,omitempty"`
	Layers  []storedLayer `json:"layers,omitempty"`
	Head    Head          `json:"head,omitempty"`
	Outputs int           `json:"outputs,omitempty"`
}

type storedLayer struct {
	Name  string `json:"name"`
	Size  int    `json:"size"`
	Units string `json:"units"`
}

// Save writes the model to a safetensors file, which is either replaced whole or left as it was.
func (m *Model) Save(path string) error { return durable.Write(path, m.Write) }

// Write writes what [Model.Save] does. Equal models give equal bytes.
func (m *Model) Write(w io.Writer) error {
	f := safetensors.File{Metadata: map[string]string{}, Tensors: map[string]safetensors.Tensor{}}
	for _, p := range m.Params() {
		if err := checkFinite(p); err != nil {
			return err
		}
		f.Tensors[p.Name] = safetensors.Tensor{Shape: shapeOf(p), Values: p.Value.Data}
	}
	parts := map[string]any{"architecture": m.architecture()}
	if m.Preprocessing != nil {
		parts["preprocessing"] = m.Preprocessing
	}
	for key, part := range parts {
		text, err := json.Marshal(part)
		if err != nil {
			return err
		}
		f.Metadata[key] = string(text)
	}
	for key, value := range m.Metadata {
		f.Metadata[userPrefix+key] = value
	}
	return modelFile.write(w, f)
}

func (m *Model) architecture() storedArchitecture {
	if m.network != nil {
		return storedArchitecture{Network: m.network.Name}
	}
	a := storedArchitecture{Inputs: m.Encoder[0].Inputs(), Visible: m.Encoder[0].Visible.Name(), Head: m.head}
	for _, l := range m.Encoder {
		a.Layers = append(a.Layers, storedLayer{l.Name, l.Outputs(), l.Hidden.Name()})
	}
	if m.predicts() {
		a.Outputs = m.Top[0].Outputs()
	}
	return a
}

func shapeOf(p *graph.Param) []int {
	if p.Bias && p.Value.Rows == 1 {
		return []int{p.Value.Cols}
	}
	return []int{p.Value.Rows, p.Value.Cols}
}

func checkFinite(p *graph.Param) error {
	if sum := kernel.Sum(p.Value.Data); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return fmt.Errorf("%s holds values that are not finite", p.Name)
	}
	return nil
}
