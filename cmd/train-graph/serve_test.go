package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/strata/strata/models"
	"github.com/strata/strata/models/serve"
	"github.com/strata/strata/models/spec"
)

func orFail[T any](t testing.TB) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// storedTables returns the stored models that read a CSV file, which are of every kind, each with that file.
func storedTables(t *testing.T) map[string]string {
	t.Helper()
	stored, found := orFail[string](t)(filepath.Abs("../../testdata/stored")), map[string]string{}
	for _, path := range orFail[[]string](t)(filepath.Glob(stored + "/specs/*.yaml")) {
		s := orFail[*spec.Spec](t)(spec.Parse(path, []byte(content(t, path))))
		if name := strings.TrimSuffix(filepath.Base(path), ".yaml"); strings.HasSuffix(s.Data.Source, ".csv") && s.Data.Delimiter == "" && s.Data.Encoding == "" {
			found[filepath.Join(stored, "recorded", name, models.FileName)] = filepath.Join(stored, s.Data.Source)
		}
	}
	return found
}

// asJSON writes a CSV table's rows as objects, with numbers as numbers.
func asJSON(t *testing.T, table string) string {
	rows := records(t, table)
	var objects []map[string]any
	for _, row := range rows[1:] {
		object := map[string]any{}
		for j, cell := range row {
			if object[rows[0][j]] = cell; cell == "" {
				object[rows[0][j]] = nil
			} else if json.Valid([]byte(cell)) {
				object[rows[0][j]] = json.RawMessage(cell)
			}
		}
		objects = append(objects, object)
	}
	return string(orFail[[]byte](t)(json.Marshal(objects)))
}

func TestTheServerAnswersAsTheCommandDoes(t *testing.T) {
	answered := map[string]int{}
	for model, data := range storedTables(t) {
		handler := orFail[*serve.Handler](t)(serve.New(orFail[*models.Model](t)(models.Load(model)), serve.Options{}))
		ask := func(method, route, body string) *httptest.ResponseRecorder {
			w := httptest.NewRecorder()
			handler.ServeHTTP(w, httptest.NewRequest(method, "/"+route, strings.NewReader(body)))
			return w
		}
		description, codes := ask("GET", "openapi.json", "").Body.String(), filepath.Join(t.TempDir(), "codes.csv")
		put(t, codes, call(t, "encode", "-run", model, "-in", data).stdout)
		for _, route := range []string{"predict", "predict?interval=0.5", "score", "score?shares=true&threshold=1", "encode", "encode?layer=1", "decode", "reconstruct", "impute", "sample?n=3&steps=2", "sample?n=1"} {
			name, query, _ := strings.Cut(route, "?")
			args, in := []string{name, "-run", model}, data
			if name == "decode" {
				in = codes
			}
			for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
				args = append(args, "-"+parameter)
			}
			if name != "sample" {
				args = append(args, "-in", in)
			}
			want, got := call(t, args...), ask("POST", route, content(t, in))
			if (want.status == exitDone) != (got.Code == http.StatusOK) || got.Code == http.StatusOK && got.Body.String() != want.stdout {
				t.Errorf("%s of %s: the server gives %d %.300s\nand the command %.300s%s", route, model, got.Code, got.Body, want.stdout, want.log)
			} else if query == "" && strings.Contains(description, `"/`+name+`"`) != (got.Code == http.StatusOK) {
				t.Errorf("%s of %s gives %d, against its description", route, model, got.Code)
			}
			if got.Code != http.StatusOK {
				continue
			} else if answered[route]++; name == "sample" || name == "impute" { // which keeps the order of a row's keys
				continue
			}
			lines := strings.TrimSpace(succeed(t, append(args, "-format", "jsonl")...).stdout)
			if got := ask("POST", route, asJSON(t, content(t, in))).Body.String(); got != "["+strings.ReplaceAll(lines, "\n", ",")+"]\n" {
				t.Errorf("%s of %s: the server's JSON is %.300s\nand the command's %.300s", route, model, got, lines)
			}
		}
	}
	if len(answered) != 11 {
		t.Errorf("only these routes were answered: %v", answered)
	}
}

func TestAServersLife(t *testing.T) {
	workshop(t, 30, 3)
	runLine(t, exitDone, "-model small.yaml -set network.head=classifier -out first")
	runLine(t, exitDone, "-model small.yaml -set network.head=classifier -seed 2 -out second")
	put(t, "token", "sesame\n")
	refuse(t, exitBadInput, "-token-file", "serve", "-run", "first", "-token-file", "absent")
	refuse(t, exitBadInput, "-addr", "serve", "-run", "first", "-addr", "8080")
	answers := []string{succeed(t, "predict", "-run", "first", "-in", "rows.csv").stdout, succeed(t, "predict", "-run", "second", "-in", "rows.csv").stdout}

	server := process(t, "serve", "-run", "first", "-addr", "127.0.0.1:0", "-token-file", "token")
	log := bufio.NewScanner(orFail[io.ReadCloser](t)(server.StderrPipe()))
	await := func(pattern string) string {
		for log.Scan() {
			if found := regexp.MustCompile(pattern).FindString(log.Text()); found != "" {
				return found
			}
		}
		t.Fatalf("the log ended before %q", pattern)
		return ""
	}
	orFail[int](t)(0, server.Start())
	address, client := await(`http://\S+`), &http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Minute}}
	predict := func(body io.Reader) string {
		request, _ := http.NewRequest("POST", address+"/predict", body)
		request.Header = http.Header{"Authorization": {"Bearer sesame"}, "Expect": {"100-continue"}}
		answer, err := client.Do(request)
		if err != nil {
			return err.Error()
		}
		text, err := io.ReadAll(answer.Body)
		return fmt.Sprint(string(text), strings.TrimPrefix(fmt.Sprint(err, answer.Body.Close()), "<nil> <nil>"))
	}
	rows := content(t, "rows.csv")
	// open begins a request, and returns the function that sends the rest.
	open := func() func() string {
		body, feed := io.Pipe()
		answer := make(chan string)
		go func() { answer <- predict(body) }()
		_, _ = io.WriteString(feed, rows[:20]) // which waits for the handler to read
		return func() string { _, _ = io.WriteString(feed, rows[20:]); _ = feed.Close(); return <-answer }
	}

	finish := open()
	put(t, "first/model.safetensors", "half a file")
	await("the old model stays")
	if got := predict(strings.NewReader(rows)); got != answers[0] {
		t.Errorf("after a damaged file: %.200s", got)
	}
	orFail[int](t)(0, os.Rename("second/model.safetensors", "first/model.safetensors"))
	await("took up")
	if old, now := finish(), predict(strings.NewReader(rows)); old != answers[0] || now != answers[1] {
		t.Errorf("across a new model: %.200s\n%.200s", old, now)
	}
	finish = open()
	orFail[int](t)(0, server.Process.Signal(syscall.SIGTERM))
	await("finishing")
	if got, err := finish(), server.Wait(); got != answers[1] || err != nil {
		t.Errorf("across SIGTERM: %v, %.200s", err, got)
	}
}

func TestEachRowOfAPipeIsAnsweredAtOnce(t *testing.T) {
	workshop(t, 30, 3)
	runLine(t, exitDone, "-model small.yaml -out plain")
	runLine(t, exitDone, "-model small.yaml -set data.window=4 -out windowed")
	for _, model := range []string{"plain", "windowed"} {
		const data = "rows.csv"
		want := strings.SplitAfter(succeed(t, "encode", "-run", model, "-in", data, "-format", "jsonl").stdout, "\n")
		encoder := process(t, "encode", "-run", model, "-in", "-", "-format", "jsonl")
		feed, answers := orFail[io.WriteCloser](t)(encoder.StdinPipe()), bufio.NewReader(orFail[io.ReadCloser](t)(encoder.StdoutPipe()))
		orFail[int](t)(0, encoder.Start())
		for i, line := range strings.SplitAfter(content(t, data), "\n")[:20] {
			if orFail[int](t)(io.WriteString(feed, line)); i == 0 {
				continue
			}
			if got, err := answers.ReadString('\n'); got != want[i-1] {
				t.Fatalf("%s, row %d: got %q, want %q: %v", model, i, got, want[i-1], err)
			}
		}
		orFail[int](t)(0, feed.Close())
		orFail[int](t)(0, encoder.Wait())
	}
}
