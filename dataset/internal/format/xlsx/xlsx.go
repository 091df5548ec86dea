// Package xlsx reads a sheet of an Excel workbook through excelize.
package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/cells"
	"github.com/strata/strata/dataset/internal/format/folder"
	"github.com/strata/strata/dataset/internal/wording"
)

// sampleRows is how many rows decide whether and where a sheet has a table.
const sampleRows = 200

// IsWorkbook reports whether a zip archive is an xlsx file, wherever it keeps its workbook.
func IsWorkbook(archive *zip.Reader) bool {
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		if strings.EqualFold(f.Name, "[Content_Types].xml") {
			types, _ := folder.File{Open: f.Open}.ReadAll() // excelize reports what is damaged
			return bytes.Contains(types, []byte("spreadsheetml.worksheet+xml"))
		}
		return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), "xl/workbook.xml")
	})
}

// moveParts puts the styles and the texts in the only places where excelize looks for them.
func moveParts(book *excelize.File) {
	var types struct {
		Override []struct {
			PartName    string `xml:",attr"`
			ContentType string `xml:",attr"`
		}
	}
	if content, ok := book.Pkg.Load("[Content_Types].xml"); !ok || xml.Unmarshal(content.([]byte), &types) != nil {
		return
	}
	for _, part := range types.Override {
		_, kind, _ := strings.Cut(strings.TrimSuffix(part.ContentType, "+xml"), "spreadsheetml.")
		if content, ok := book.Pkg.Load(strings.TrimPrefix(part.PartName, "/")); ok && (kind == "styles" || kind == "sharedStrings") {
			book.Pkg.Store("xl/"+kind+".xml", content)
		}
	}
	book.Styles, book.SharedStrings = nil, nil
	_, _ = book.GetStyle(0) // which loads them again
}

// Open reads the sheet that the request names, or else the first with a table.
func Open(request *format.Request, file *io.SectionReader) (format.Source, error) {
	book, err := excelize.OpenReader(io.NewSectionReader(file, 0, file.Size()), excelize.Options{UnzipSizeLimit: format.ExpansionLimit(file.Size())})
	if book != nil {
		request.OnClose(book.Close)
	}
	if err == nil {
		moveParts(book)
		err = showFullValues(book)
	}
	if err != nil {
		return nil, damaged(err)
	}
	s, err := choose(request, book)
	if err != nil {
		return nil, err
	}
	return cells.Open(request, cells.Origin{Next: s.next, Sheet: true, Typed: s.typed})
}

func damaged(err error) error { return fmt.Errorf("cannot read the workbook: %s", err.Error()) }

func choose(request *format.Request, book *excelize.File) (*sheet, error) {
	names := book.GetSheetList()
	if request.Part != "" {
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, request.Part) })
		if at < 0 {
			return nil, fmt.Errorf("has no sheet named %q; it holds %s", request.Part, wording.List(names))
		}
		return openSheet(request, book, names[at])
	}
	var best *sheet
	var filled []string
	for _, name := range names[:min(len(names), 100)] {
		if visible, err := book.GetSheetVisible(name); err != nil || !visible {
			continue
		}
		s, err := openSheet(request, book, name)
		if err != nil {
			return nil, err
		}
		if s.cells > 0 {
			filled = append(filled, name)
		}
		if best == nil || best.isCoverFor(s) {
			best = s
		}
	}
	if best == nil {
		return nil, errors.New("has no visible sheet")
	}
	if len(filled) > 1 {
		request.Note("read the sheet %q out of %s; %s:NAME reads another", best.name, wording.List(filled), request.Name)
	}
	return best, nil
}

type sheet struct {
	format.Queue[cells.Row]
	request  *format.Request
	book     *excelize.File
	name     string
	rows     *excelize.Rows
	line     int
	from1904 bool
	// In the first rows: the cells with a value, the rows with two or more of
	// them, and the empty columns to the left of those.
	cells, wideRows, margin int
}

// isCoverFor reports whether s is only a few notes before the other's table.
func (s *sheet) isCoverFor(other *sheet) bool {
	return s.wideRows < 2 && other.cells > s.cells || s.wideRows < 10 && other.cells > 10*s.cells
}

func openSheet(request *format.Request, book *excelize.File, name string) (*sheet, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, damaged(err)
	}
	request.OnClose(func() error {
		_ = rows.Close() // It repeats an error that read has reported.
		return nil
	})
	properties, _ := book.GetWorkbookProps() // opening the book has read them
	s := &sheet{request: request, book: book, name: name, rows: rows, from1904: properties.Date1904 != nil && *properties.Date1904}
	margins := [2]int{excelize.MaxColumns, excelize.MaxColumns} // of single cells, and of wider rows
	s.Read = s.read
	_, err = s.Peek(func(n int, row *cells.Row) bool {
		wide := min(row.Filled()-1, 1)
		margins[wide] = min(margins[wide], slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" }))
		s.cells, s.wideRows = s.cells+row.Filled(), s.wideRows+wide
		return n < sampleRows && s.cells < format.MaxColumns
	})
	s.margin = margins[min(s.wideRows, 1)]
	// A title may stand in the margin.
	for i, row := range s.Ahead {
		if len(row.Cells) <= s.margin {
			s.Ahead[i].Cells = append(make([]string, s.margin), strings.Join(row.Cells, ""))
		}
	}
	return s, err
}

// read returns the next row that is neither blank nor skipped.
func (s *sheet) read() (cells.Row, error) {
	for s.rows.Next() {
		values, err := s.rows.Columns()
		if err != nil {
			return cells.Row{}, damaged(err)
		}
		s.line++
		for j, value := range values {
			values[j] = cells.Clean(spellTime(value, s.from1904))
		}
		if row := (cells.Row{Line: s.line, Cells: values}); s.line > s.request.Skip && !row.Blank() {
			return row, s.request.Context.Err()
		}
	}
	if err := s.rows.Error(); err != nil {
		return cells.Row{}, damaged(err)
	}
	return cells.Row{}, io.EOF
}

func (s *sheet) next() (cells.Row, error) {
	row, err := s.Next()
	margin := min(s.margin, len(row.Cells))
	if !(cells.Row{Cells: row.Cells[:margin]}).Blank() {
		s.request.Note("left out cells to the left of the table")
	}
	row.Cells = row.Cells[margin:]
	return row, err
}

func (s *sheet) typed(line, column int) bool {
	name, err := excelize.CoordinatesToCellName(s.margin+column+1, line)
	if err != nil {
		return false
	}
	kind, err := s.book.GetCellType(s.name, name)
	return err == nil && (kind == excelize.CellTypeSharedString || kind == excelize.CellTypeInlineString)
}
