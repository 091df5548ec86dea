package serve

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// bounds are those of the buckets of request times, in seconds.
var bounds = [...]float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10}

// metrics counts for Prometheus.
type metrics struct {
	mutex         sync.Mutex
	routes        map[string]*routeMetrics
	batches, rows int
}

type routeMetrics struct {
	statuses map[int]int
	within   [len(bounds)]int
	count    int
	seconds  float64
}

func (m *metrics) request(route string, status int, took time.Duration) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.routes[route] == nil {
		m.routes[route] = &routeMetrics{statuses: map[int]int{}}
	}
	r := m.routes[route]
	r.statuses[status]++
	r.count, r.seconds = r.count+1, r.seconds+took.Seconds()
	for i, bound := range bounds {
		if took.Seconds() <= bound {
			r.within[i]++
		}
	}
}

func (m *metrics) batch(rows int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.batches, m.rows = m.batches+1, m.rows+rows
}

// text gives Prometheus's text format.
func (m *metrics) text(held int64, loaded time.Time) (text []byte) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var name string
	family := func(short, kind, help string) {
		name = "strata_" + short
		text = fmt.Appendf(text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	}
	line := func(format string, args ...any) { text = fmt.Appendf(text, name+format+"\n", args...) }
	routes := slices.Sorted(maps.Keys(m.routes))
	family("requests_total", "counter", "Requests answered.")
	for _, route := range routes {
		for _, status := range slices.Sorted(maps.Keys(m.routes[route].statuses)) {
			line(`{route=%q,status="%d"} %d`, route, status, m.routes[route].statuses[status])
		}
	}
	family("request_seconds", "histogram", "The time from a request's header to its answer.")
	for _, route := range routes {
		r := m.routes[route]
		for i, bound := range bounds {
			line(`_bucket{route=%q,le="%g"} %d`, route, bound, r.within[i])
		}
		line(`_bucket{route=%q,le="+Inf"} %d`, route, r.count)
		line(`_sum{route=%q} %g`, route, r.seconds)
		line(`_count{route=%q} %d`, route, r.count)
	}
	family("batches_total", "counter", "Batches computed, each for one request or for several small ones.")
	line(" %d", m.batches)
	family("rows_total", "counter", "Rows in those batches.")
	line(" %d", m.rows)
	family("held_bytes", "gauge", "The memory that is counted against the open requests.")
	line(" %d", held)
	family("model_loaded_timestamp_seconds", "gauge", "When the present model was taken up.")
	line(" %d", loaded.Unix())
	return text
}
