package documents

import (
	"fmt"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/cells"
	"github.com/strata/strata/dataset/internal/number"
	"github.com/strata/strata/dataset/internal/wording"
)

const (
	fastTextMark = "__label__"
	idColumn     = "id"
)

var textNames = []string{format.TextColumn, "body", "comment", "content", "document", "message", "review", "sentence", "tweet"}

// style cuts a line into a label and a text.
type style func(line string) (label, text string, ok bool)

func unlabelled(line string) (label, text string, ok bool) { return "", line, true }

func labelFirst(line string) (label, text string, ok bool) { return strings.Cut(line, "\t") }

func labelLast(line string) (label, text string, ok bool) {
	at := strings.LastIndexByte(line, '\t')
	return line[at+1:], line[:max(at, 0)], at >= 0
}

func fastText(line string) (label, text string, ok bool) {
	line, ok = strings.CutPrefix(line, fastTextMark)
	if at := strings.IndexAny(line, " \t"); at >= 0 {
		return line[:at], line[at+1:], ok
	}
	return line, "", ok
}

// survey is how the first lines look in one style.
type survey struct {
	style style
	// lines counts those that are not blank, and fit those in the style.
	lines, fit            int
	labelWords, textWords int
	numbers, tabs         int
	labels                map[string]int
	// headed says that the first line looks like two names.
	headed bool
}

func look(sample []format.Line, s style) survey {
	v := survey{style: s, labels: map[string]int{}}
	var firstLabel, firstText string
	for _, line := range sample[:min(len(sample), 200)] {
		if strings.TrimSpace(line.Text) == "" {
			continue
		}
		v.lines++
		label, text, ok := s(line.Text)
		if !ok {
			continue
		}
		if v.fit++; v.lines == 1 {
			firstLabel, firstText = label, text
		}
		v.labels[label]++
		v.labelWords += len(strings.Fields(label))
		v.tabs += min(strings.Count(strings.TrimSpace(text), "\t"), 1)
		for word := range strings.FieldsSeq(text[:min(len(text), 1000)]) {
			if v.textWords++; number.Is(word) {
				v.numbers++
			}
		}
	}
	words := len(strings.Fields(firstText))
	v.headed = v.lines > 1 && v.labels[firstLabel] == 1 && !number.Is(firstLabel) && (words == 1 || words <= 3 && v.textWords > 3*words*v.fit)
	return v
}

// labelled returns the style in which nearly every line has a label that is shorter than its text.
func labelled(sample []format.Line) (survey, bool) {
	for _, s := range []style{fastText, labelFirst, labelLast} {
		if v := look(sample, s); v.fit > 0 && 10*v.fit >= 9*v.lines && v.labelWords <= min(3*v.fit, v.textWords) {
			return v, true
		}
	}
	return survey{}, false
}

// AreLabelled reports whether lines are sentences with a label, and no table.
func AreLabelled(sample []format.Line) bool {
	v, ok := labelled(sample)
	return ok && !v.headed && v.textWords >= 3*v.fit && 2*v.numbers < v.textWords && 2*v.tabs < v.fit
}

// HaveHeader reports whether the first line names a column of documents.
func HaveHeader(sample []format.Line) bool {
	if len(sample) < 2 {
		return false
	}
	names := strings.FieldsFunc(strings.ToLower(sample[0].Text), func(r rune) bool { return strings.ContainsRune(",;\t|\"", r) })
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(textNames, name) }) &&
		!slices.ContainsFunc(names, func(name string) bool { return strings.Count(name, " ") > 2 })
}

// OpenLines reads each line that is not blank as a document.
func OpenLines(request *format.Request, lines *format.Lines) (format.Source, error) {
	sample, err := lines.Sample()
	if err != nil {
		return nil, err
	}
	r := &lineReader{lines: lines, style: unlabelled}
	v, found := labelled(sample)
	switch forced := request.Labelled; {
	case forced != nil && !*forced:
	case found && forced == nil && v.fit >= 50 && len(v.labels) == v.fit && !slices.Contains(request.Expect.Columns, format.LabelColumn):
		request.Note("took what stands beside each text for an identifier, since none repeats; if it is a label, use -set data.labelled=true")
		r.style, r.name = v.style, idColumn
	case found:
		r.style, r.name = v.style, format.LabelColumn
	case forced != nil:
		r.style, r.name = labelFirst, format.LabelColumn
	}
	return r.next, nil
}

type lineReader struct {
	lines *format.Lines
	style style
	// name is that of the column beside the text, if there is one.
	name string
}

func (r *lineReader) next(rows int) (*dataset.Table, error) {
	var labels cells.Column
	var texts []string
	lines, err := r.lines.Take(rows, func(line format.Line) (bool, error) {
		if strings.TrimSpace(line.Text) == "" {
			return false, nil
		}
		label, text, ok := r.style(line.Text)
		if !ok {
			return false, fmt.Errorf("the line %s has no label; if no line has one, use -set data.labelled=false", wording.Excerpt(line.Text))
		}
		if isQuoted(label) && isQuoted(text) {
			label, text = unquote(label), unquote(text)
		}
		labels.Add(cells.Clean(label), false)
		texts = append(texts, strings.TrimSpace(text))
		return true, nil
	})
	t := &dataset.Table{Lines: lines, Columns: []dataset.Column{column(texts)}}
	if r.name != "" {
		t.Columns = append(t.Columns, labels.Take(r.name))
	}
	if r.name == format.LabelColumn {
		t.Target = r.name
	}
	return t, err
}

func isQuoted(s string) bool { return len(s) > 1 && s[0] == '"' && s[len(s)-1] == '"' }

func unquote(s string) string { return strings.ReplaceAll(s[1:len(s)-1], `""`, `"`) }
