package safetensors

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func framed(header, data string) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + data
}

func TestBytesFollowTheFormat(t *testing.T) {
	f := File{map[string]string{"k": "v"}, map[string]Tensor{"b": {nil, []float32{-2}}, "a": {[]int{1, 2}, []float32{1, 0.5}}}}
	want := framed(`{"__metadata__":{"k":"v"},"a":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]},`+
		`"b":{"dtype":"F32","shape":[],"data_offsets":[8,12]}}  `, "\x00\x00\x80\x3f\x00\x00\x00\x3f\x00\x00\x00\xc0")
	var got strings.Builder
	if err := f.Write(&got); err != nil || got.String() != want {
		t.Errorf("got %q and %v, want %q", got.String(), err, want)
	}
}

func TestEveryBitSurvivesAtAnyLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, chunkValues - 1, chunkValues, chunkValues + 1, 4*chunkValues + 1, 17 * chunkValues} {
		values := make([]float32, n)
		for i := range values {
			values[i] = math.Float32frombits(random.Uint32())
		}
		var file bytes.Buffer
		if err := (File{Tensors: map[string]Tensor{"x": {[]int{n}, values}}}).Write(&file); err != nil {
			t.Fatal(err)
		}
		f, err := Read(&file)
		got := f.Tensors["x"].Values
		if err != nil || len(got) != n || cap(got) != n {
			t.Fatalf("got %d of %d values in room for %d, and %v", len(got), n, cap(got), err)
		}
		for i := range got {
			if math.Float32bits(got[i]) != math.Float32bits(values[i]) {
				t.Fatalf("value %d of %d differs", i, n)
			}
		}
	}
}

func TestDataInAnotherOrderThanTheNames(t *testing.T) {
	f, err := Read(strings.NewReader(framed(`{"a":{"dtype":"F32","shape":[1],"data_offsets":[4,8]},"b":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}`,
		"\x00\x00\x80\x3f\x00\x00\x00\xc0")))
	if want := (map[string]Tensor{"a": {[]int{1}, []float32{-2}}, "b": {[]int{1}, []float32{1}}}); err != nil || !reflect.DeepEqual(f.Tensors, want) {
		t.Errorf("got %v and %v", f.Tensors, err)
	}
}

func TestReadRefuses(t *testing.T) {
	tensor := func(name, shape, offsets string) string {
		return `"` + name + `":{"dtype":"F32","shape":[` + shape + `],"data_offsets":[` + offsets + `]}`
	}
	for header, want := range map[string]string{
		`[]`:                                "not a safetensors file",
		`{"a":`:                             "damaged",
		`{"a":1}`:                           `damaged at "a"`,
		`{"__metadata__":{"k":1}}`:          "damaged",
		"{" + tensor("a", "1", "4,8") + "}": "offsets",
		"{" + tensor("a", "1", "0,4") + "," + tensor("b", "1", "0,4") + "}": "offsets",
		"{" + tensor("a", "-1,-2", "0,8") + "}":                             "impossible shape",
		"{" + tensor("a", strings.Repeat("1,", 40)+"2", "0,8") + "}":        "41 dimensions",
		"{" + tensor("a", "3", "0,12") + "}":                                "cut short",
		"{" + tensor("a", "1", "0,4") + "}":                                 "bytes follow",
	} {
		if _, err := Read(strings.NewReader(framed(header, "12345678"))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", header, err, want)
		}
	}
}

func TestWriteRefuses(t *testing.T) {
	one := Tensor{[]int{1}, []float32{1}}
	for want, f := range map[string]File{
		"not valid UTF-8":          {Metadata: map[string]string{"k": "\xff"}},
		`named "\xff"`:             {Tensors: map[string]Tensor{"\xff": one}},
		`named "__metadata__"`:     {Tensors: map[string]Tensor{metadataKey: one}},
		"values, but the shape [2": {Tensors: map[string]Tensor{"a": {[]int{2}, one.Values}}},
	} {
		if err := f.Write(io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
