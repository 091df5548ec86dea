package graph

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
)

// trace is a graph as data: the ops behind its outputs and metrics outside
// training, for batches of any size. docs/model-files.md describes its JSON.
type trace struct {
	Widths  map[string]int `json:"widths"`
	Scopes  [][2]string    `json:"scopes,omitempty"` // each a name and a note
	Nodes   []*traceNode   `json:"nodes"`
	Outputs []traceResult  `json:"outputs"`
	Metrics []traceResult  `json:"metrics,omitempty"`
	Ranges  []traceRange   `json:"ranges,omitempty"`

	mostValues float64 // that its buffers may hold
}

// traceRange bounds the values of a field.
type traceRange struct {
	Field string  `json:"field"`
	Low   float32 `json:"low"`
	High  float32 `json:"high"`
}

type traceResult struct {
	Name string `json:"name"`
	Node int    `json:"node"`
}

// The nodes that are no operator.
const (
	inputNode    = "Input"
	paramNode    = "Param"
	constantNode = "Constant" // its attributes are a scalar's value, or the shape of its Values
	foreignNode  = "Foreign"  // its attributes are its shape
	labelNode    = "Label"    // only on the way to a Translator
)

type traceNode struct {
	Op         string   `json:"op"`
	Name       string   `json:"name,omitempty"`
	Inputs     []int    `json:"inputs,omitempty"` // earlier nodes
	Attributes []amount `json:"attributes,omitempty"`
	Values     []byte   `json:"values,omitempty"`
	Key        uint64   `json:"key,omitempty,string"`
	Scope      int      `json:"scope,omitempty"` // counted from 1

	// These serve the recorder and a Translator, and are not stored.
	misshapen bool
	dims      []amount
	param     *Param
	label     any
}

// amount is a number that may go with the size of the batch: factor · rows^power.
type amount struct {
	factor float64
	power  int
}

func (a amount) at(rows int) float64 {
	if a.power < 0 {
		return a.factor / float64(rows)
	}
	return a.factor * math.Pow(float64(rows), float64(a.power))
}

// MarshalJSON writes a plain number, or the factor and the power.
func (a amount) MarshalJSON() ([]byte, error) {
	if a.power == 0 {
		return json.Marshal(a.factor)
	}
	return json.Marshal([]any{a.factor, a.power})
}

// UnmarshalJSON reads either form.
func (a *amount) UnmarshalJSON(text []byte) error {
	if !strings.HasPrefix(string(text), "[") {
		return json.Unmarshal(text, &a.factor)
	}
	var pair []float64
	if json.Unmarshal(text, &pair) != nil || len(pair) != 2 || math.Abs(pair[1]) != 1 {
		return fmt.Errorf("the attribute %.40s is no number, nor a factor with the power 1 or -1", text)
	}
	a.factor, a.power = pair[0], int(pair[1])
	return nil
}
