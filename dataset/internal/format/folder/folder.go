// Package folder lists the files of a folder or an archive, and reads them as
// examples whose class is the folder that holds them.
package folder

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/wording"
)

// File is one file of a folder.
type File struct {
	// Path leads from the folder to the file, with forward slashes.
	Path string
	Size int64
	// Open returns the content.
	Open func() (io.ReadCloser, error)
}

// Read returns the file's first bytes, up to limit.
func (f File) Read(limit int64) ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, format.CutShort(err))
	}
	content, err := io.ReadAll(io.LimitReader(r, limit))
	if err := errors.Join(format.CutShort(err), r.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return content, nil
}

// ReadAll returns the file's content.
func (f File) ReadAll() ([]byte, error) {
	content, err := f.Read(format.MaxLineBytes + 1)
	if len(content) > format.MaxLineBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for one image or document", f.Path, format.MaxLineBytes>>20)
	}
	return content, err
}

// hidden reports whether a name is one that operating systems leave in folders.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__MACOSX" || strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
}

// list gathers files within the limits.
type list struct {
	request *format.Request
	files   []File
	entries int
	// places holds the index of each member of an archive.
	places map[string]int
}

// admit counts an entry of any kind.
func (l *list) admit(name string) error {
	l.entries++
	switch {
	case l.entries > format.MaxFiles:
		return fmt.Errorf("holds more files than the limit of %d", format.MaxFiles)
	case strings.Count(name, "/") > format.MaxNesting || len(name) > format.MaxPathBytes:
		return fmt.Errorf("the path %s is past the limit of %d folders or %d bytes", wording.Excerpt(name), format.MaxNesting, format.MaxPathBytes)
	}
	return l.request.Context.Err()
}

// addMember adds a member of an archive. Its name is only ever a label.
func (l *list) addMember(name string, regular bool, size int64, open func() (io.ReadCloser, error)) error {
	name = path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:]
	if at, again := l.places[name]; again && regular { // the later replaces the earlier, as in unpacking
		l.files[at] = File{name, size, open}
	} else if regular && name != "" && !slices.ContainsFunc(strings.Split(name, "/"), hidden) {
		l.places[name], l.files = len(l.files), append(l.files, File{name, size, open})
	}
	return l.admit(name)
}

// legiblePath takes each name by itself, so that a class does not depend on its files' names.
func legiblePath(name string, page *charmap.Charmap) string {
	names := strings.Split(name, "/")
	for i := range names {
		names[i] = format.Legible(names[i], page)
	}
	return strings.Join(names, "/")
}

// OnDisk lists a folder in the order of names. It follows links, except those that lead back up.
func OnDisk(request *format.Request, root string) ([]File, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	l := &list{request: request}
	err = l.walk(root, "", []fs.FileInfo{info})
	return l.files, err
}

func (l *list) walk(dir, prefix string, above []fs.FileInfo) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		name, full := prefix+format.Legible(entry.Name(), charmap.Windows1252), filepath.Join(dir, entry.Name())
		info, err := os.Stat(full)
		if err := errors.Join(err, l.admit(name)); err != nil {
			return err
		}
		if info.Mode().IsRegular() {
			l.files = append(l.files, File{name, info.Size(), func() (io.ReadCloser, error) { return os.Open(full) }})
		} else if info.IsDir() && !slices.ContainsFunc(above, func(up fs.FileInfo) bool { return os.SameFile(up, info) }) {
			if err := l.walk(full, name+"/", append(above, info)); err != nil {
				return err
			}
		}
	}
	return nil
}

// InZip lists a zip archive, whose names are in UTF-8 or else in code page 437.
func InZip(request *format.Request, archive *zip.Reader) ([]File, error) {
	l := &list{request: request, places: map[string]int{}}
	for _, member := range archive.File {
		if err := l.addMember(legiblePath(member.Name, charmap.CodePage437), member.Mode().IsRegular(), int64(member.UncompressedSize64), member.Open); err != nil {
			return nil, err
		}
	}
	return l.files, nil
}

// IsTar reports whether head begins a tar archive.
func IsTar(head []byte) bool {
	return len(head) >= 512 && (string(head[257:263]) == "ustar\x00" || string(head[257:265]) == "ustar  \x00")
}

// InTar lists a tar archive that nothing has consumed. It expands the archive
// into a temporary file, so that its members can be read more than once.
func InTar(request *format.Request, s *format.Stream) ([]File, error) {
	stored, err := s.RandomAccess()
	if err != nil {
		return nil, err
	}
	cursor := io.NewSectionReader(stored, 0, stored.Size())
	archive, l := tar.NewReader(cursor), &list{request: request, places: map[string]int{}}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return l.files, nil
		} else if err != nil {
			return nil, fmt.Errorf("the tar archive is damaged or cut short (%s)", err.Error())
		}
		if header.Typeflag == tar.TypeLink || header.Typeflag == tar.TypeSymlink {
			request.Note("left out the links in the archive")
		}
		if header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.size"]+header.PAXRecords["GNU.sparse.realsize"] != "" {
			return nil, fmt.Errorf("%s is stored with holes; pack it without tar's --sparse", wording.Excerpt(header.Name))
		}
		at, _ := cursor.Seek(0, io.SeekCurrent) // This cannot fail.
		size := header.Size
		open := func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(stored, at, size)), nil }
		if err := l.addMember(legiblePath(header.Name, charmap.Windows1252), header.Typeflag == tar.TypeReg, size, open); err != nil {
			return nil, err
		}
	}
}

// Select returns the file at part, or the files below it. The folder that holds
// everything need not be named.
func Select(files []File, part string) ([]File, error) {
	part = path.Clean("/" + filepath.ToSlash(part))[1:]
	top := commonFolder(files)
	for _, name := range []string{part, top + part} {
		chosen := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Path != name && !strings.HasPrefix(f.Path, name+"/") })
		if len(chosen) > 0 {
			return chosen, nil
		}
	}
	return nil, fmt.Errorf("has no file or folder named %q; it holds %s", part, wording.List(Children(files)))
}

// commonFolder returns the deepest folder that holds all files, with a slash, or "".
func commonFolder(files []File) string {
	if len(files) == 0 {
		return ""
	}
	common, _ := path.Split(files[0].Path)
	for _, f := range files {
		for !strings.HasPrefix(f.Path, common) {
			common, _ = path.Split(common[:len(common)-1])
		}
	}
	return common
}

// Children returns the paths of what stands directly in the folder that holds all files.
func Children(files []File) []string {
	top := commonFolder(files)
	names := make([]string, len(files))
	for i, f := range files {
		name, _, _ := strings.Cut(f.Path[len(top):], "/")
		names[i] = top + name
	}
	slices.Sort(names)
	return slices.Compact(names)
}
