// Package tensorboard writes the event files that TensorBoard shows.
package tensorboard

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/trainers"
)

// The field numbers of TensorFlow's event.proto and summary.proto. A histogram's
// first five are its least and largest value, their count, sum and sum of squares.
const (
	eventTime, eventStep, eventVersion, eventSummary    = 1, 2, 3, 5
	summaryValue, valueTag, valueScalar, valueHistogram = 1, 1, 2, 5
	histogramLimits, histogramCounts                    = 6, 7
)

const buckets = 60

// Writer appends events to a file. Its tags start with the stage, and its steps are epochs.
type Writer struct{ *os.File }

// Create starts a file in dir, which sorts after those of a run's earlier attempts.
func Create(dir string) (Writer, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Writer{}, err
	}
	file, err := os.Create(filepath.Join(dir, fmt.Sprintf("events.out.tfevents.%d.strata", time.Now().UnixMilli())))
	if err != nil {
		return Writer{}, err
	}
	w := Writer{file}
	if err := w.event(0, field(nil, eventVersion, []byte("brain.Event:2"))); err != nil {
		return w, errors.Join(err, w.Close())
	}
	return w, nil
}

// Epoch writes an epoch's metrics and rate, and a histogram of each parameter and of its gradient.
func (w Writer) Epoch(e trainers.Epoch, params []*graph.Param, gradients [][]float32) error {
	var summary []byte
	add := func(tag string, value []byte) {
		summary = field(summary, summaryValue, append(field(nil, valueTag, []byte(e.Stage+"/"+tag)), value...))
	}
	for i, metrics := range []map[string]float64{e.Train, e.Validation} {
		for _, name := range slices.Sorted(maps.Keys(metrics)) {
			add(name+[]string{"/train", "/validation"}[i], scalar(metrics[name]))
		}
	}
	if e.Rate != 0 {
		add("rate", scalar(e.Rate))
	}
	for i, p := range params {
		for j, values := range [][]float32{p.Value.Data, gradients[i]} {
			if len(values) > 0 && kernel.Finite(kernel.Sum(values)) {
				add(p.Name+[]string{"", "/gradient"}[j], histogram(values))
			}
		}
	}
	return w.event(e.Epoch, field(nil, eventSummary, summary))
}

func scalar(x float64) []byte {
	return protowire.AppendFixed32(protowire.AppendTag(nil, valueScalar, protowire.Fixed32Type), math.Float32bits(float32(x)))
}

func histogram(values []float32) []byte {
	low, high := float64(slices.Min(values)), float64(slices.Max(values))
	width := max((high-low)/buckets, math.SmallestNonzeroFloat64)
	var counts [buckets]float64
	for _, x := range values {
		counts[min(int((float64(x)-low)/width), buckets-1)]++
	}
	var m, limits, packed []byte
	for i, x := range []float64{low, high, float64(len(values)), kernel.Sum(values), kernel.Dot(values, values)} {
		m = double(m, protowire.Number(i+1), x)
	}
	for i, count := range counts {
		limits = protowire.AppendFixed64(limits, math.Float64bits(low+float64(i+1)*width))
		packed = protowire.AppendFixed64(packed, math.Float64bits(count))
	}
	return field(nil, valueHistogram, field(field(m, histogramLimits, limits), histogramCounts, packed))
}

func field(m []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), content)
}

func double(m []byte, number protowire.Number, x float64) []byte {
	return protowire.AppendFixed64(protowire.AppendTag(m, number, protowire.Fixed64Type), math.Float64bits(x))
}

// event writes one TFRecord: the length and the data, each followed by its checksum.
func (w Writer) event(step int, content []byte) error {
	data := double(nil, eventTime, float64(time.Now().UnixMicro())/1e6)
	data = append(protowire.AppendVarint(protowire.AppendTag(data, eventStep, protowire.VarintType), uint64(step)), content...)
	_, err := w.Write(append(withChecksum(binary.LittleEndian.AppendUint64(nil, uint64(len(data)))), withChecksum(data)...))
	return err
}

func withChecksum(data []byte) []byte {
	sum := crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
	return binary.LittleEndian.AppendUint32(data, (sum>>15|sum<<17)+0xa282ead8)
}
