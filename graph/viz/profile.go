package viz

import (
	"fmt"
	"time"

	"github.com/strata/strata/graph"
)

// profile is the time that a whole graph took.
type profile time.Duration

func profileOf(nodes graph.Description) profile {
	var total time.Duration
	for _, n := range nodes {
		total += n.Elapsed
	}
	return profile(total)
}

func (p profile) share(elapsed time.Duration) float64 {
	if p == 0 {
		return 0
	}
	return float64(elapsed) / float64(p)
}

// percent is empty where nothing was measured.
func (p profile) percent(elapsed time.Duration) string {
	switch share := p.share(elapsed); {
	case share == 0:
		return ""
	case share < 0.001:
		return "<0.1%"
	default:
		return fmt.Sprintf("%.1f%%", 100*share)
	}
}

func (p profile) describe(elapsed time.Duration) string {
	if elapsed == 0 {
		return ""
	}
	return fmt.Sprintf("%s of the measured time (%v)", p.percent(elapsed), rounded(elapsed))
}

func (p profile) summary() string {
	if p == 0 {
		return ""
	}
	return fmt.Sprintf("shares of %v measured", rounded(time.Duration(p)))
}

// rounded keeps three digits.
func rounded(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
