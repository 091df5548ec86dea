package models_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/models"
)

func readModelBytes(file []byte) error {
	_, err := models.Read(bytes.NewReader(file))
	return err
}

func readCheckpointBytes(t testing.TB) func([]byte) error {
	path := filepath.Join(t.TempDir(), "checkpoint")
	scratch := orPanic(os.Create(path))
	t.Cleanup(func() { _ = scratch.Close() })
	return func(file []byte) error {
		orPanic(scratch.WriteAt(file, 0))
		expectSuccess(t, scratch.Truncate(int64(len(file))))
		_, err := models.LoadCheckpoint(path)
		return err
	}
}

func splitFile(file []byte) (header string, data []byte) {
	end := 8 + binary.LittleEndian.Uint64(file)
	return string(file[8:end]), slices.Clone(file[end:])
}

var checksumDigits = regexp.MustCompile(`,"sha256":"([0-9a-f]{64})`)

// sealFile joins a file and signs it as the manual says, so that the checks
// behind the checksum are reached.
func sealFile(header string, data []byte) []byte {
	file := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)
	if match := checksumDigits.FindSubmatch(file); match != nil {
		copy(match[1], strings.Repeat("0", 64))
		copy(match[1], fmt.Sprintf("%x", sha256.Sum256(file)))
	}
	return file
}

func TestFileCutOrAlteredAnywhereIsRefused(t *testing.T) {
	for path, read := range map[string]func([]byte) error{goldenModelPath: readModelBytes, goldenCheckpointPath: readCheckpointBytes(t)} {
		file := orPanic(os.ReadFile(path))
		expectSuccess(t, read(file))
		expectFailure(t, read(append(slices.Clone(file), 0)), "bytes follow")
		for i := range file {
			if err := read(file[:i]); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%s cut to %d bytes: got %v", path, i, err)
			}
			// Changing a letter's case does not change what Go's JSON reads.
			for _, bit := range []byte{0x20, 1 << (i % 8)} {
				if file[i] ^= bit; read(file) == nil {
					t.Fatalf("%s loads with the bit %#x of byte %d changed", path, bit, i)
				}
				file[i] ^= bit
			}
		}
	}
}

func TestFileOfAnotherKind(t *testing.T) {
	expectFailure(t, readModelBytes(orPanic(os.ReadFile(goldenCheckpointPath))), `not a Strata model: its format is "strata-checkpoint"`)
	expectFailure(t, readCheckpointBytes(t)(orPanic(os.ReadFile(goldenModelPath))), `not a Strata checkpoint: its format is "strata-model"`)
	for _, file := range [][]byte{
		[]byte("age,height\n31,170\n"), make([]byte, 100), sealFile(`{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}`, make([]byte, 4)),
		sealFile(`{"__metadata__":{"format":"pt"},"w":{"dtype":"F16","shape":[1],"data_offsets":[0,2]}}`, make([]byte, 2)),
	} {
		expectFailure(t, readModelBytes(file), "not a Strata model")
	}
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestFileWithFalseClaims(t *testing.T) {
	newer := []string{`"version":"1"`, `"version":"3"`}
	block := `{\"version\":1,\"range\":\"[0, 1]\",\"block\":{\"columns\":16000000,\"steps\":[{\"scale\":1}]}}","old":"`
	for _, c := range []struct {
		path, want string
		edits      []string
	}{
		{goldenModelPath, "format version 3, but this program reads up to 2; upgrade", newer},
		{goldenModelPath, "format version 3", append(newer, "F32", "BF16")},
		{goldenCheckpointPath, "format version 3", newer},
		{goldenModelPath, "is not a version", []string{`"version":"1"`, `"version":"-1"`}},
		{goldenModelPath, "the preprocessing has version 7", []string{`\"version\":1`, `\"version\":7`}},
		{goldenModelPath, "expected F32", []string{"F32", "I32"}},
		{goldenModelPath, "more weights than the file", []string{`\"inputs\":5`, `\"inputs\":400000000`}},
		{goldenModelPath, "more weights than the file", []string{`\"size\":2`, `\"size\":9223372036854775807`}},
		{goldenModelPath, "more weights than the file", []string{`\"outputs\":2`, `\"outputs\":400000000`}},
		{goldenModelPath, "at least 1 of each", []string{`\"size\":2`, `\"size\":-2`}},
		{goldenModelPath, "does not fit the network", []string{`"preprocessing":"`, `"preprocessing":"` + block}},
		{goldenModelPath, "impossible shape", []string{`"shape":[4]`, `"shape":[4294967296,4294967296]`}},
		{goldenModelPath, "offsets", []string{`"shape":[4]`, `"shape":[400000000]`}},
		{goldenModelPath, "cut short", []string{`"output.weights":{"dtype":"F32","shape":[2,2],"data_offsets":[180,196]`, `"output.weights":{"dtype":"F32","shape":[1000000000],"data_offsets":[180,4000000180]`}},
		{goldenModelPath, "but the network needs [5 4]", []string{`"shape":[5,4]`, `"shape":[4,5]`}},
		{goldenModelPath, `no tensor "output.bias"`, []string{`"output.bias"`, `"output.mean"`}},
		{goldenModelPath, "tensors, but the network has", []string{`"output.bias"`, `"z":{"dtype":"F32","shape":[0],"data_offsets":[0,0]},"output.bias"`}},
		{goldenModelPath, "not quoted properly", []string{`"metadata.`, `"quoted_metadata.`}},
		{goldenModelPath, `the head "critic"`, []string{"classifier", "critic"}},
		{goldenCheckpointPath, "belongs to no stage", []string{`"0/`, `"400000000/`}},
		{goldenCheckpointPath, "the progress", []string{`"progress"`, `"regress"`}},
	} {
		header, data := splitFile(orPanic(os.ReadFile(c.path)))
		file, read := sealFile(strings.NewReplacer(c.edits...).Replace(header), data), readModelBytes
		if c.path == goldenCheckpointPath {
			read = readCheckpointBytes(t)
		}
		if n := allocatedBy(func() { expectFailure(t, read(file), c.want) }); n > 1<<20 {
			t.Errorf("%q took %d bytes for a file of %d", c.edits, n, len(file))
		}
	}

	header, data := splitFile(orPanic(os.ReadFile(goldenModelPath)))
	binary.LittleEndian.PutUint32(data, 0x7fc00000)
	expectFailure(t, readModelBytes(sealFile(header, data)), "not finite")
	longHeader := append(binary.LittleEndian.AppendUint64(nil, 99_000_000), header...)
	if n := allocatedBy(func() { expectFailure(t, readModelBytes(longHeader), "cut short") }); n > 1<<20 {
		t.Errorf("a header's false length took %d bytes", n)
	}
}

// checkAnyFile holds for all input: nothing panics, and a model that loads saves and loads again.
func checkAnyFile(t *testing.T, header string, data []byte, readCheckpoint func([]byte) error) (loads bool) {
	file := sealFile(header, data)
	_ = readCheckpoint(file)
	m, err := models.Read(bytes.NewReader(file))
	if err != nil {
		return false
	}
	saved := fileOf(t, m)
	if again, err := models.Read(bytes.NewReader(saved)); err != nil || !bytes.Equal(fileOf(t, again), saved) {
		t.Fatalf("%s does not survive saving: %v", header, err)
	}
	return true
}

func FuzzFile(f *testing.F) {
	autoencoder := fileOf(f, modelToSave(nil, nil, models.Decoder))
	for _, file := range [][]byte{orPanic(os.ReadFile(goldenModelPath)), orPanic(os.ReadFile(goldenCheckpointPath)), autoencoder} {
		header, data := splitFile(file)
		f.Add(header, data)
	}
	f.Fuzz(func(t *testing.T, header string, data []byte) { checkAnyFile(t, header, data, readCheckpointBytes(t)) })
}

func TestFileWithRandomTokens(t *testing.T) {
	random, token, readCheckpoint := rand.New(rand.NewPCG(8, 9)), regexp.MustCompile(`[\w.-]+`), readCheckpointBytes(t)
	loaded := 0
	for _, path := range []string{goldenModelPath, goldenCheckpointPath} {
		header, data := splitFile(orPanic(os.ReadFile(path)))
		places := token.FindAllStringIndex(header, -1)
		odd := []string{"", "0", "-1", "1", "2147483648", "9223372036854775807", "1e308", "null", "[]", "{}", "softmax", "none", "decoder", "\xff"}
		for range 400 {
			at, from := places[random.IntN(len(places))], places[random.IntN(len(places))]
			with := []string{header[from[0]:from[1]], odd[random.IntN(len(odd))]}[random.IntN(2)]
			if checkAnyFile(t, header[:at[0]]+with+header[at[1]:], data, readCheckpoint) {
				loaded++
			}
		}
	}
	if loaded == 0 {
		t.Error("no changed file loaded, so the checksum hid the other checks")
	}
}
