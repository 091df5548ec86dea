package prep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/strata/strata/dataset/internal/wording"
)

// notebook gathers remarks on columns, and joins the columns that share one.
type notebook struct {
	remarks []string
	columns map[string][]string
}

func (n *notebook) add(column, remark string) {
	if n.columns == nil {
		n.columns = make(map[string][]string)
	}
	if n.columns[remark] == nil {
		n.remarks = append(n.remarks, remark)
	}
	n.columns[remark] = append(n.columns[remark], column)
}

func (n *notebook) lines() []string {
	const most = 40
	var lines []string
	for _, remark := range n.remarks[:min(len(n.remarks), most)] {
		names, subject := n.columns[remark], "column"
		if len(names) > 1 {
			subject = "columns"
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", subject, wording.Quoted(names), remark))
	}
	if len(n.remarks) > most {
		lines = append(lines, fmt.Sprintf("and %d more remarks on columns", len(n.remarks)-most))
	}
	return lines
}

func (n *notebook) joined() string { return strings.Join(n.lines(), "; ") }

// warnings name neither rows nor counts, so that a caller who works through a
// file in runs can drop the repeats.
type warnings []string

func (w *warnings) add(format string, args ...any) {
	const most = 20
	if len(*w) < most {
		if message := fmt.Sprintf(format, args...); !slices.Contains(*w, message) {
			*w = append(*w, message)
		}
	}
}
