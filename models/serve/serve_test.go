package serve_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/serve"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// summing has the code factor · (x + 1 where the colour is red).
func summing(factor float32, after func(g *graph.Graph, y *graph.Node) *graph.Node) *models.Model {
	table := must(dataset.FromText([]string{"x", "colour"}, [][]string{{"1.5", "red"}, {"-2", "blue"}, {"3", "green"}, {"4", "red"}, {"0", "blue"}, {"7", "green"}}))
	p, _, err := prep.Fit(table, prep.Options{Columns: map[string]prep.ColumnOptions{"x": {Scale: "none"}}}, prep.Task{})
	w := graph.NewWeights("w", must(p, err).Width(), 1)
	for j, feature := range p.Features() {
		if feature.Name == "x" || feature.Name == "colour=red" {
			w.Value.Data[j] = factor
		}
	}
	m := must(models.Define(models.Network{Name: "sum", Widths: map[string]int{dataset.Input: p.Width()}, Graph: func(g *graph.Graph) {
		y := g.Affine(g.Input(dataset.Input), g.Param(w), nil)
		if after != nil {
			y = after(g, y)
		}
		g.Output("code", y)
	}}))
	m.Preprocessing, m.Metadata["reading"] = p, `{"columns": ["x", "colour"]}`
	return m
}

func ask(h http.Handler, method, path, body string, header ...string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, path, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	h.ServeHTTP(w, r)
	return w
}

func metric(h http.Handler, name string) int {
	found := regexp.MustCompile(`(?m)^strata_` + regexp.QuoteMeta(name) + ` (\d+)$`).FindStringSubmatch(ask(h, "GET", "/metrics", "").Body.String())
	if found == nil {
		return -1
	}
	return must(strconv.Atoi(found[1]))
}

func TestRequests(t *testing.T) {
	h := must(serve.New(summing(2, nil), serve.Options{MaxRows: 3, MaxBytes: 200}))
	const two = `[{"x": 1, "colour": "red"}, {"colour": "blue", "x": 0.25}]`
	for _, c := range []struct {
		path, body string
		header     []string
		status     int
		want       string
	}{
		{"/encode", two, nil, 200, `[{"code_1":4},{"code_1":0.5}]`},
		{"/encode", two, []string{"Accept", "text/csv"}, 200, "code_1\n4\n0.5\n"},
		{"/encode", "\ufeff{\r\n \"x\": 1,\r\n \"colour\": \"red\"\r\n}\r\n", nil, 200, `[{"code_1":4}]`},
		{"/encode", `{"x":1,"colour":"red"}` + "\n" + `{"x":2,"colour":"red"}`, []string{"Content-Type", "application/x-ndjson"}, 200, "{\"code_1\":4}\n{\"code_1\":6}\n"},
		{"/encode", `[[1, "red"], ["2", null]]`, nil, 200, `[{"code_1":4},{"code_1":4}]`},
		{"/encode", "BMI;x;colour\n20;1,5;red\n", nil, 200, "code_1\n5\n"},
		{"/encode?keep=id,n", `[{"id":"12","n":12345678901234567891,"x":1,"colour":"red"}]`, nil, 200, `[{"id":"12","n":12345678901234567891,"code_1":4}]`},
		{"/encode", "[]", nil, 200, "[]"},
		{"/encode", `[{"x":1,"colour":"red"},{"x":"tall","colour":"red"}]`, nil, 400, `row 2: column \"x\"`},
		{"/encode", "x,colour\n1,red\ntall,red\n", nil, 400, `row 2: column \"x\"`},
		{"/encode", `[{"colour":"red"}]`, nil, 400, `needs the column \"x\"`},
		{"/encode", `[{"x":1}, 2]`, nil, 400, "row 2 is 2"},
		{"/encode", `[[[1]]]`, nil, 400, "row 1: column 1"},
		{"/encode", `[{"x":1`, nil, 400, "no JSON array"},
		{"/encode", "", nil, 400, "no JSON array"},
		{"/encode?colour=1", two, nil, 400, "no parameter"},
		{"/encode?layer=top", two, nil, 400, "cannot be"},
		{"/predict", two, nil, 400, "no output"},
		{"/encode", "x,colour\n" + strings.Repeat("1,red\n", 4), nil, 413, "3 rows"},
		{"/encode", "[[1],[1],[1],[1]]", nil, 413, "3 rows"},
		{"/sample?n=4", "", nil, 413, "3 rows"},
		{"/encode", strings.Repeat(" ", 200) + two, nil, 413, "200 bytes"},
		{"/encode", "\x1f\x8b\x08\x00", nil, 415, "not text"},
		{"/encode", "--a\r\n\r\nx,colour\n1,red\n--a--", []string{"Content-Type", "multipart/form-data; boundary=a"}, 415, "is a form"},
	} {
		if w := ask(h, "POST", c.path, c.body, c.header...); w.Code != c.status || !strings.Contains(w.Body.String(), c.want) {
			t.Errorf("%s %q: got %d %s, want %d %s", c.path, c.body, w.Code, w.Body, c.status, c.want)
		}
	}
	if w := ask(h, "POST", "/encode", `[{"x":1,"colour":"mauve"}]`); !strings.Contains(w.Header().Get("Strata-Warning"), "colour") {
		t.Errorf("a new label gives the header %v", w.Header())
	}
	if w := ask(h, "POST", "/encode", `[{"x":1,"colour":"red"},{"x":{"kg":1},"colour":"red"}]`); !strings.Contains(w.Header().Get("Strata-Warning"), "x.kg") {
		t.Errorf("an object in a cell gives the header %v", w.Header())
	}
	if good, bad := metric(h, `requests_total{route="encode",status="200"}`), metric(h, `request_seconds_count{route="predict"}`); good != 10 || bad != 1 {
		t.Errorf("the metrics count %d and %d requests", good, bad)
	}
}

func TestTokenAndDescription(t *testing.T) {
	h := must(serve.New(summing(1, nil), serve.Options{Token: "sesame"}))
	for _, c := range []struct {
		route, token string
		status       int
	}{
		{"GET /health", "", 200}, {"GET /metrics", "", 401}, {"POST /encode", "Bearer sesam", 401}, {"POST /encode", "sesame", 401},
		{"POST /encode", "bearer sesame", 200}, {"GET /encode", "Bearer sesame", 405}, {"GET /", "Bearer sesame", 404},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		if w := ask(h, method, path, "[]", "Authorization", c.token); w.Code != c.status || !json.Valid(w.Body.Bytes()) {
			t.Errorf("%v: got %d %s", c, w.Code, w.Body)
		}
	}
	text := ask(h, "GET", "/openapi.json", "", "Authorization", "Bearer sesame").Body.String()
	for want, there := range map[string]bool{`"/encode"`: true, `"required":["colour","x"]`: true, `"examples":["blue","green","red"]`: true, `"code_1"`: true, `"bearer"`: true, `"/predict"`: false} {
		if strings.Contains(text, want) != there || !json.Valid([]byte(text)) {
			t.Errorf("%s: expected %t in %s", want, there, text)
		}
	}
}

func TestRowsThatDependOnEachOtherShareNoBatch(t *testing.T) {
	h := must(serve.New(summing(1, func(g *graph.Graph, y *graph.Node) *graph.Node { return g.Sub(y, g.SumRows(y)) }), serve.Options{}))
	var group sync.WaitGroup
	for i := range 200 {
		group.Go(func() {
			if got := ask(h, "POST", "/encode", fmt.Sprintf("x,colour\n%d,red\n", i)).Body.String(); got != "code_1\n0\n" {
				t.Errorf("got %q", got)
			}
		})
	}
	group.Wait()
}

func TestOverloadIsRefused(t *testing.T) {
	h := must(serve.New(summing(1, nil), serve.Options{MaxBytes: 1 << 20}))
	var group sync.WaitGroup
	var stalled []*io.PipeWriter
	for status := 0; status != http.StatusServiceUnavailable; status = ask(h, "POST", "/encode", strings.Repeat(" ", 1<<20-2)+"[]").Code {
		if len(stalled) > 70 {
			t.Fatal("the server holds 70 MB, and takes more")
		}
		body, feed := io.Pipe()
		stalled = append(stalled, feed)
		group.Go(func() {
			h.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("POST", "/encode", body))
			_ = body.Close()
		})
		_, _ = feed.Write([]byte(strings.Repeat(" ", 1<<20)))
	}
	for _, feed := range stalled {
		feed.CloseWithError(io.ErrUnexpectedEOF)
	}
	group.Wait()
	if w := ask(h, "POST", "/encode", "[]"); w.Code != 200 || metric(h, "held_bytes") != 0 {
		t.Errorf("afterwards: %d, with %d bytes held", w.Code, metric(h, "held_bytes"))
	}
}

// stall sends half a request, and returns the status of the answer.
func stall(address string) int {
	connection := must(net.Dial("tcp", address))
	defer func() { _ = connection.Close() }()
	must(io.WriteString(connection, "POST /encode HTTP/1.1\r\nHost: a\r\nContent-Length: 100\r\n\r\n[{"))
	answer := must(http.ReadResponse(bufio.NewReader(connection), nil))
	return must(answer.StatusCode, answer.Body.Close())
}

func TestMixedRequestsFromManyGoroutines(t *testing.T) {
	one, other := summing(1, nil), summing(2, nil)
	h := must(serve.New(one, serve.Options{MaxBytes: 20_000, MaxRows: 100, Timeout: 2 * time.Second}))
	server := httptest.NewServer(h)
	defer server.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}
	request := func(random *rand.Rand) {
		rows, bad := []int{1, 1, 1, 3, 40, 150, 2000}[random.IntN(7)], random.IntN(8) == 0
		var body, single, double []string
		for range rows {
			x := random.IntN(1000)
			body = append(body, fmt.Sprintf(`{"x":%d,"colour":"red"}`, x))
			single, double = append(single, fmt.Sprintf(`{"code_1":%d}`, x+1)), append(double, fmt.Sprintf(`{"code_1":%d}`, 2*x+2))
		}
		if bad {
			body[rows-1] = `{"x":"tall","colour":"red"}`
		}
		list := func(items []string) string { return "[" + strings.Join(items, ",") + "]\n" }
		answer, err := client.Post(server.URL+"/encode", "application/json", strings.NewReader(list(body)))
		if err != nil && rows == 2000 { // the refusal may close the connection while the body is being sent
			return
		}
		got, status := string(must(io.ReadAll(must(answer, err).Body))), answer.StatusCode
		_ = answer.Body.Close()
		switch {
		case status == 503, rows > 100 && status == 413:
		case bad && status == 400 && strings.Contains(got, fmt.Sprintf(`"row %d: column \"x\"`, rows)):
		case !bad && status == 200 && (got == list(single) || got == list(double)):
		default:
			t.Errorf("%d rows, bad %t: got %d %.200s", rows, bad, status, got)
		}
	}
	round := func(seed uint64) (heap uint64) {
		var group sync.WaitGroup
		for k := range uint64(24) {
			group.Go(func() {
				for random := rand.New(rand.NewPCG(seed, k)); random.IntN(50) > 0; {
					request(random)
				}
			})
			group.Go(func() {
				if status := stall(server.Listener.Addr().String()); status != http.StatusRequestTimeout {
					t.Errorf("a stalled request gets %d", status)
				}
			})
			must(0, h.Replace([]*models.Model{one, other}[k%2]))
			time.Sleep(5 * time.Millisecond)
		}
		group.Wait()
		client.CloseIdleConnections()
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	if warm, later := round(1), round(2); later > warm+1<<20 || metric(h, "held_bytes") != 0 {
		t.Errorf("the heap grew from %d to %d bytes, and %d are held", warm, later, metric(h, "held_bytes"))
	}
	if answered := metric(h, `requests_total{route="encode",status="200"}`); answered < 500 {
		t.Errorf("only %d requests were answered", answered)
	}
}

func TestSmallRequestsShareABatch(t *testing.T) {
	h := must(serve.New(summing(1, nil), serve.Options{}))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that all have arrived when the first yields
	var group sync.WaitGroup
	for i := range 100 {
		group.Go(func() {
			if got, want := ask(h, "POST", "/encode", fmt.Sprintf("x,colour\n%d,red\n", i)).Body.String(), fmt.Sprintf("code_1\n%d\n", i+1); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
	group.Wait()
	if batches, rows := metric(h, "batches_total"), metric(h, "rows_total"); rows != 100 || batches > 50 {
		t.Errorf("%d rows took %d batches", rows, batches)
	}
}
