package files

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/documents"
	"github.com/strata/strata/dataset/internal/format/folder"
	"github.com/strata/strata/dataset/internal/format/images"
	"github.com/strata/strata/dataset/internal/wording"
)

// A few large files are data sets, and not one document each.
const (
	fewFiles  = 10
	largeFile = 100 << 10
)

var tableExtensions = []string{".csv", ".tsv", ".data", ".libsvm", ".svm", ".mtx", ".json", ".jsonl", ".arff"}

// folder reads the members of a folder or an archive as one of the layouts of data
// sets, as images or documents, or a single member as the file that it is.
func (d detector) folder(members []folder.File) (source format.Source, err error) {
	if d.inside {
		return nil, errors.New("is an archive inside another, and the limit is one level; unpack the outer one")
	}
	if len(members) == 0 {
		return nil, errors.New("holds no files")
	}
	part := d.request.Part
	if source, err := d.digits(members); source != nil || err != nil {
		return source, err
	}
	if part != "" {
		if members, err = folder.Select(members, part); err != nil {
			return nil, err
		}
	}
	if source, err := d.parts(members); source != nil || err != nil {
		return source, err
	}
	pictures, texts, err := d.sort(members)
	if err != nil {
		return nil, err
	}
	kind := d.options.Format
	if len(members) == 1 && len(pictures) == 0 && (!d.request.Expect.Documents || strings.HasSuffix(members[0].Path, part) && part != "" || len(texts) == 0) {
		return d.member(members[0])
	}
	// Pictures often come with a caption or an annotation each.
	if kind == "" && len(pictures) > 0 && (2*len(pictures) >= len(texts) || d.request.Expect.Channels > 0) {
		kind = "images"
	} else if kind == "" && (d.request.Expect.Documents || areDocuments(texts, len(members))) {
		kind = "text"
	}
	chosen := map[string][]folder.File{"images": pictures, "text": texts}[kind]
	if len(chosen) == 0 {
		return nil, fmt.Errorf("holds %s, which are not taken for images or documents; name one file, as in %s:%s, or use -set data.format=text for documents",
			wording.List(folder.Children(members)), d.request.Name, members[0].Path)
	}
	return d.examples(kind, chosen, members)
}

func (d detector) examples(kind string, chosen, members []folder.File) (format.Source, error) {
	if err := cmp.Or(d.acceptOptions(kind), d.refuseSkip()); err != nil {
		return nil, err
	}
	if len(chosen) < len(members) {
		kept := map[string]bool{}
		for _, f := range chosen {
			kept[f.Path] = true
		}
		others := slices.DeleteFunc(folder.Paths(members), func(name string) bool { return kept[name] })
		d.request.Note("read %d %s, and left out other files: %s", len(chosen), kinds[kind].name, wording.List(others))
	}
	if kind == "images" {
		return images.Open(d.request, chosen)
	}
	return documents.OpenFiles(d.request, chosen)
}

func (d detector) member(f folder.File) (format.Source, error) {
	content, err := f.Open()
	if err != nil {
		return nil, format.CutShort(err)
	}
	d.request.OnClose(content.Close)
	d.request.Name += ":" + f.Path
	d.request.Part, d.request.Path, d.inside = "", "", true
	return d.stream(content)
}

// sort finds the images and the texts by their first bytes.
func (d detector) sort(members []folder.File) (pictures, texts []folder.File, err error) {
	for _, f := range members {
		head, err := f.Read(512)
		switch err := errors.Join(err, d.request.Context.Err()); {
		case err != nil:
			return nil, nil, err
		case images.Matches(head):
			pictures = append(pictures, f)
		case isPlainText(head):
			texts = append(texts, f)
		}
	}
	return pictures, texts, nil
}

func isPlainText(head []byte) bool {
	return format.IsText(head) && !strings.HasPrefix(string(head), "%PDF-")
}

func areDocuments(texts []folder.File, members int) bool {
	tables, large, folders := 0, false, map[string]bool{}
	for _, f := range texts {
		if slices.Contains(tableExtensions, strings.ToLower(path.Ext(f.Path))) {
			tables++
		}
		large, folders[path.Dir(f.Path)] = large || f.Size > largeFile, true
	}
	return 2*(len(texts)-tables) > members && (len(texts) > fewFiles || !large || len(folders) > 1)
}
