package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/strata/strata/models"
	"github.com/strata/strata/models/command"
	"github.com/strata/strata/models/serve"
)

// BenchmarkServe sends single rows over loopback to the predictor that a table gets without a spec.
func BenchmarkServe(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "run")
	if command.Execute(b.Context(), nil, []string{"-quiet", "-data", "../../testdata/houses.csv", "-target", "price", "-out", dir}, io.Discard, b.Output()) != exitDone {
		b.FailNow()
	}
	server := httptest.NewServer(orFail[*serve.Handler](b)(serve.New(orFail[*models.Model](b)(models.Load(dir)), serve.Options{})))
	defer server.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
	request := func(b *testing.B) {
		answer, err := client.Post(server.URL+"/predict", "application/json", strings.NewReader(`[{"district": "hillside", "kind": "flat", "area": 83, "rooms": 3,
			"garden": 0, "age": 72, "sold": "2025-10-04", "agent": "Acorn", "description": "modern home with a terrace"}]`))
		if err != nil {
			b.Error(err)
			return
		}
		if text, _ := io.ReadAll(answer.Body); answer.Body.Close() != nil || answer.StatusCode != http.StatusOK {
			b.Errorf("%s", text)
		}
	}
	b.Run("flat out", func(b *testing.B) {
		b.SetParallelism(16)
		b.RunParallel(func(more *testing.PB) {
			for more.Next() {
				request(b)
			}
		})
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
	})
	// A request's time runs from when it was due, so a stall counts for every request that it holds up.
	b.Run("3000 a second", func(b *testing.B) {
		var group sync.WaitGroup
		start, took := time.Now(), make([]time.Duration, b.N)
		for i := range b.N {
			due := start.Add(time.Duration(i) * time.Second / 3000)
			time.Sleep(time.Until(due))
			group.Go(func() { request(b); took[i] = time.Since(due) })
		}
		group.Wait()
		slices.Sort(took)
		b.ReportMetric(took[b.N/2].Seconds()*1000, "median-ms")
		b.ReportMetric(took[b.N*99/100].Seconds()*1000, "p99-ms")
	})
}
