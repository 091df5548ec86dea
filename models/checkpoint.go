package models

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/strata/strata/internal/durable"
	"github.com/strata/strata/internal/safetensors"
	"github.com/strata/strata/trainers"
)

// SaveCheckpoint writes a checkpoint to a safetensors file, which is either
// replaced whole or left as it was.
func SaveCheckpoint(path string, c *trainers.Checkpoint) error {
	progress, err := json.Marshal(c)
	if err != nil {
		return fmt.Errorf("writing %s: the progress: %w", path, err)
	}
	f := safetensors.File{Metadata: map[string]string{"progress": string(progress)}, Tensors: map[string]safetensors.Tensor{}}
	for i, stage := range c.Stages {
		if err := checkName("stage", stage.Stage); err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
		for name, vector := range stage.Vectors {
			f.Tensors[fmt.Sprint(i, "/", name)] = safetensors.Tensor{Shape: []int{len(vector)}, Values: vector}
		}
	}
	return durable.Write(path, func(w io.Writer) error { return checkpointFile.write(w, f) })
}

// LoadCheckpoint reads what [SaveCheckpoint] wrote, for [trainers.Trainer.Resume].
func LoadCheckpoint(path string) (*trainers.Checkpoint, error) { return readFile(path, readCheckpoint) }

func readCheckpoint(r io.Reader) (*trainers.Checkpoint, error) {
	f, err := checkpointFile.read(r)
	if err != nil {
		return nil, err
	}
	c := new(trainers.Checkpoint)
	if err := json.Unmarshal([]byte(f.Metadata["progress"]), c); err != nil {
		return nil, fmt.Errorf("the progress: %w", err)
	}
	for i := range c.Stages {
		c.Stages[i].Vectors = map[string][]float32{}
	}
	for key, tensor := range f.Tensors {
		number, name, _ := strings.Cut(key, "/")
		i, err := strconv.Atoi(number)
		if err != nil || i < 0 || i >= len(c.Stages) {
			return nil, fmt.Errorf("tensor %q belongs to no stage", key)
		}
		c.Stages[i].Vectors[name] = tensor.Values
	}
	return c, nil
}
