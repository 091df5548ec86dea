package spec

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func marshal(t *testing.T, s *Spec) string {
	t.Helper()
	text, err := s.Marshal(nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func roundTrip(t *testing.T, s *Spec) *Spec {
	t.Helper()
	back := parse(t, marshal(t, s))
	if !maps.Equal(back.Flatten(), s.Flatten()) {
		t.Errorf("wrote\n%s\nread %v", marshal(t, s), back.Flatten())
	}
	return back
}

func wantFixedPoint(t *testing.T, resolved *Spec) {
	t.Helper()
	again, err := roundTrip(t, resolved).Resolve()
	if err != nil {
		t.Fatalf("%v\n%s", err, marshal(t, resolved))
	}
	if want, got := marshal(t, resolved), marshal(t, again); got != want {
		t.Errorf("resolved once\n%s\ntwice\n%s", want, got)
	}
}

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{
		"null", "~", "none", "false", "no", "1e3", "007", "0.5", "5%", "1,5", "1_000", "<<", "a: b", "a #b", "[a]", "{", "*", " a ", "a\nb",
		`"`, "'", "é\u2028", "a,b", "-", "2024-01-01", ".nan", "!x", "? a", strings.Repeat("long name ", 20),
	} {
		s := &Spec{Data: Data{Source: text, Target: Columns{text}, Validation: Validation{File: text}}}
		s.Data.Ignore, s.Data.ClassWeights.ByLabel = []string{text}, map[string]float64{text: 1}
		written, err := s.Marshal(map[string]string{"": text, "data.source": text, "data.ignore": text, "data": text + "\n\nseed: 5\r\nseed: 6"})
		if err != nil {
			t.Fatal(err)
		}
		if back := parse(t, string(written)); !reflect.DeepEqual(back.Data, s.Data) || back.Seed != nil {
			t.Errorf("%q came back as %+v from\n%s", text, back.Data, written)
		}
		var rebuilt Spec
		for name, value := range s.Flatten() {
			if _, err := rebuilt.Set(name + "=" + value); err != nil || strings.Contains(value, "\n") {
				t.Errorf("%s=%s: %v", name, value, err)
			}
		}
		if !reflect.DeepEqual(rebuilt.Data, s.Data) {
			t.Errorf("%q came back as %+v from %v", text, rebuilt.Data, s.Flatten())
		}
	}
}

func TestComments(t *testing.T) {
	s := parse(t, base)
	got, err := s.Marshal(map[string]string{"": "Chosen for d.csv.", "network": "two\nlines", "network.layers": "a funnel", "network.layers.1.size": "the code"})
	const want = `# Chosen for d.csv.

data:
  source: d.csv
# two
# lines
network:
  # a funnel
  layers:
    - {size: 8}
    - size: 2 # the code
`
	if err != nil || string(got) != want {
		t.Errorf("got %v\n%s", err, got)
	}
	if _, err := s.Marshal(map[string]string{"seed": "unset"}); err == nil {
		t.Error("a comment on an unset key was lost silently")
	}
}

// samples gives assignments for every key, valid and not.
func samples() (all []string) {
	eachKey(reflect.TypeFor[Spec](), "", func(path string, k key) {
		for _, value := range append(k.list("enum"), "-1", "0", "0.25", "1", "3", "true", "false", "90s", "2GB", "balanced", "[a]", "{a: 1}") {
			all = append(all, path+"="+value)
		}
	})
	return all
}

// TestSchemaAgreesWithParse has another library judge each sample by the schema.
func TestSchemaAgreesWithParse(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	accepts := func(text string) bool {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value) == nil
	}
	for _, assignment := range samples() {
		path, text, _ := strings.Cut(assignment, "=")
		for _, name := range slices.Backward(strings.Split(path, ".")) {
			if name == "0" {
				text = "[" + text + "]"
			} else {
				text = "{" + name + ": " + text + "}"
			}
		}
		_, err := Parse("s.yaml", []byte(text))
		// Parse also takes true and false as text, which editors may as well flag.
		lenient := strings.HasSuffix(assignment, "=true") || strings.HasSuffix(assignment, "=false")
		if got, want := accepts(text), err == nil; got && !want || want && !got && !lenient {
			t.Errorf("%s: the schema says %v, and Parse %v", text, got, want)
		}
	}
	if !accepts(marshal(t, resolve(t, parse(t, manualExample(t))))) {
		t.Error("the schema refuses a resolved spec")
	}
}

// TestRandomSpecs walks among valid specs. Each must resolve to a fixed point
// that holds the value just set, and lose keys only with a note.
func TestRandomSpecs(t *testing.T) {
	valid := slices.DeleteFunc(samples(), func(a string) bool {
		if strings.HasPrefix(a, "data.") && !strings.HasPrefix(a, "data.validation") || strings.HasPrefix(a, "network.graph") {
			return true
		}
		path, value, _ := strings.Cut(a, "=")
		return new(Spec).assign(&decoder{origins: map[string]origin{}}, path, value) != nil
	})
	selectors := slices.DeleteFunc(slices.Clone(valid), func(a string) bool {
		return !strings.Contains(a, "method=") && !strings.Contains(a, "optimizer=") && !strings.Contains(a, "head=") && !strings.Contains(a, "together=")
	})
	random := rand.New(rand.NewPCG(1, 2))
	s, accepted := parse(t, base), 0
	for step := range 400 {
		from := [][]string{valid, valid, selectors}[step%3]
		assignment := strings.Replace(from[random.IntN(len(from))], ".0.", []string{".0.", ".1."}[random.IntN(2)], 1)
		path, _, _ := strings.Cut(assignment, "=")
		next := s.Clone()
		dropped := set(t, next, assignment)
		after := next.Flatten()
		for name := range s.Flatten() {
			if _, kept := after[name]; !kept && name != path && !slices.Contains(dropped, name) {
				t.Fatalf("%s lost %s without a note", assignment, name)
			}
		}
		r, err := next.Resolve()
		if err != nil {
			if !strings.Contains(err.Error(), "-set "+assignment) {
				t.Fatalf("%s broke the spec, but the error is %v\n%s", assignment, err, marshal(t, s))
			}
			continue
		}
		accepted++
		wantFixedPoint(t, r)
		if value := after[path]; !slices.Contains([]string{"", "0", "linear", "none"}, value) {
			flat := r.Flatten()
			if !slices.Contains([]string{flat[path], flat[layerPath(0)+"."+path], flat[layerPath(1)+"."+path]}, value) {
				t.Fatalf("%s had no effect on\n%s", assignment, marshal(t, r))
			}
		}
		switch s = roundTrip(t, next); random.IntN(30) {
		case 0:
			s = parse(t, base)
		case 1:
			s = roundTrip(t, r)
		}
	}
	if accepted < 150 {
		t.Errorf("only %d steps were accepted", accepted)
	}
}
