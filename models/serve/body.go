package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/files"
	"github.com/strata/strata/models/internal/apply"
)

const jsonType, linesType, csvType = "application/json", "application/x-ndjson", "text/csv"

// requestBytes is about what an open request holds besides its body.
const requestBytes = 64 << 10

// share is a request's part of the memory. It grows as the body arrives, so a slow client holds little.
type share struct {
	*Handler
	bytes int64
	body  bytes.Buffer
}

func (s *share) take(n int64) error {
	if s.bytes += n; s.held.Add(n) > max(16*s.options.MaxBytes, 64<<20) {
		return errOverloaded
	}
	return nil
}

func (s *share) release() { s.held.Add(-s.bytes) }

func (s *share) Write(p []byte) (int, error) {
	if err := s.take(int64(len(p))); err != nil {
		return 0, err
	}
	return s.body.Write(p)
}

func (s *share) read(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	err := s.take(requestBytes)
	if err == nil && r.ContentLength <= s.options.MaxBytes {
		_, err = io.CopyBuffer(s, http.MaxBytesReader(w, r.Body, s.options.MaxBytes), make([]byte, 1024))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || r.ContentLength > s.options.MaxBytes {
		err = refuse(http.StatusRequestEntityTooLarge, "a body may have %d bytes; send fewer rows at a time", s.options.MaxBytes)
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		err = refuse(http.StatusRequestTimeout, "the body did not arrive within %s", s.options.Timeout)
	}
	if err != nil {
		w.Header().Set("Connection", "close") // or the server would wait for the rest
	}
	return s.body.Bytes(), err
}

// named returns the format that a header names first, or "".
func named(header string) string {
	switch first, _, _ := strings.Cut(header, ","); {
	case strings.Contains(first, "csv"), strings.Contains(first, "tab-separated"):
		return csvType
	case strings.Contains(first, "ndjson"), strings.Contains(first, "jsonl"):
		return linesType
	case strings.Contains(first, "json"):
		return jsonType
	}
	return ""
}

// bodyType goes by the content where the header names no format, as curl's does not.
func bodyType(r *http.Request, body []byte) string {
	if format := named(r.Header.Get("Content-Type")); format != "" {
		return format
	} else if start := trimmed(body); len(start) == 0 || start[0] == '[' || start[0] == '{' {
		return jsonType
	}
	return csvType
}

func trimmed(body []byte) []byte { return bytes.TrimLeft(body, " \t\r\n\ufeff") }

func answerType(r *http.Request, body []byte) string {
	if format := named(r.Header.Get("Accept")); format != "" {
		return format
	}
	return bodyType(r, body)
}

// parse gives the job its rows, or none for an empty array. The command's own readers read them.
func (h *Handler) parse(j *job, body []byte, r *http.Request, model *served, way apply.Way) (err error) {
	options, most := files.Options{Format: "csv", Verbatim: true}, h.options.MaxRows
	if !way.Codes {
		options.Expect = model.expect
	}
	if strings.HasPrefix(http.DetectContentType(body), "application/") {
		return refuse(http.StatusUnsupportedMediaType, "the body is not text; send JSON or CSV, uncompressed")
	} else if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return refuse(http.StatusUnsupportedMediaType, "the body is a form; send the file alone, as curl does with --data-binary @FILE")
	} else if bodyType(r, body) != csvType {
		rows, err := splitJSON(body)
		switch {
		case err != nil:
			return err
		case len(rows) > most:
			return h.tooManyRows()
		case len(rows) == 0:
			return nil
		case rows[0][0] == '[':
			j.rows, err = positional(rows)
			return err
		case int64(len(rows))*int64(countKeys(rows)) > h.options.MaxBytes: // each key is a cell in every row
			return h.tooManyRows()
		}
		options.Format, body = "jsonl", bytes.Join(rows, []byte("\n"))
	}
	reader, err := files.NewReader(j.ctx, io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body))), "body", options)
	if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }()
	if j.rows, err = reader.Next(most + 1); err != nil {
		return err
	} else if j.rows.Len() > most {
		return h.tooManyRows()
	}
	for i := range j.rows.Lines { // so that errors count rows
		j.rows.Lines[i] = i + 1
	}
	j.rows.Origin, j.warnings = "", reader.Notes()
	return nil
}

// splitJSON returns the rows of an array, or of objects one after another, each on one line.
func splitJSON(body []byte) (rows [][]byte, err error) {
	body = trimmed(body)
	var values []json.RawMessage
	if !bytes.HasPrefix(body, []byte("{")) {
		err = json.Unmarshal(body, &values)
	} else {
		for decoder := json.NewDecoder(bytes.NewReader(body)); err == nil && len(trimmed(body[decoder.InputOffset():])) > 0; {
			values = append(values, nil)
			err = decoder.Decode(&values[len(values)-1])
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the body is no JSON array of rows, such as [{\"size\": 3}]: %w", err)
	}
	for i, value := range values {
		if value[0] != values[0][0] || value[0] != '{' && value[0] != '[' {
			return nil, fmt.Errorf("row %d is %.40s; expected an object for every row, or an array for every row", i+1, value)
		}
		// Within strings, JSON has no raw line ends.
		rows = append(rows, bytes.ReplaceAll(bytes.ReplaceAll(value, []byte("\n"), nil), []byte("\r"), nil))
	}
	return rows, nil
}

// countKeys returns at least the number of columns that the rows make. Only a
// large request is worth the count of a row's values under each path.
func countKeys(rows [][]byte) (n int) {
	if len(rows) <= mostShared {
		return 0
	}
	widths := map[string]int{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		object, _ := value.(map[string]any)
		for key, inner := range object {
			visit(path+"."+key, inner)
		}
		list, _ := value.([]any)
		if width := max(len(list), 1); object == nil && width > widths[path] {
			n, widths[path] = n+width-widths[path], width
		}
	}
	for _, row := range rows {
		var value any
		_ = json.Unmarshal(row, &value) // it is valid
		visit("", value)
	}
	return n
}

// positional reads arrays of cells, whose columns are matched by their order.
func positional(rows [][]byte) (*dataset.Table, error) {
	text := make([][]string, len(rows))
	for i, row := range rows {
		var cells []json.RawMessage
		_ = json.Unmarshal(row, &cells) // it is a valid array
		for k, value := range cells {
			cell := string(value)
			if value[0] == '[' || value[0] == '{' {
				return nil, fmt.Errorf("row %d: column %d holds %.40s; expected a number, a string or null", i+1, k+1, cell)
			} else if cell == "null" || value[0] == '"' {
				cell = ""
				_ = json.Unmarshal(value, &cell)
			}
			text[i] = append(text[i], cell)
		}
	}
	return dataset.FromText(nil, text)
}

// writeRows takes nil for no rows.
func writeRows(w http.ResponseWriter, format string, t *dataset.Table) error {
	var text bytes.Buffer
	if t != nil {
		writer := files.NewJSONWriter(&text)
		if format == csvType {
			writer = files.NewCSVWriter(&text)
		}
		if err := errors.Join(writer.Write(t), writer.Close()); err != nil {
			return refusal{http.StatusInternalServerError, err}
		}
	}
	answer := text.Bytes()
	if format == jsonType {
		answer = fmt.Appendf(nil, "[%s]\n", bytes.ReplaceAll(bytes.TrimSpace(answer), []byte("\n"), []byte(",")))
	}
	w.Header().Set("Content-Type", format)
	_, _ = w.Write(answer) // a client that has gone needs no answer
	return nil
}
