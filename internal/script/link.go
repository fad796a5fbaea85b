package script

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/files"
)

// LibraryPrefix begins the path of a file of the built-in library.
const LibraryPrefix = "@lib/"

// The limits on what a script reads, as text.
const (
	// MaxTextBytes is for all its Starlark and data files, which are held as values.
	MaxTextBytes = 4 << 20
	// MaxTableBytes is for all its table files.
	MaxTableBytes = 32 << 20
)

// Folders are where a script's files are found. Either may be nil. Own must
// refuse a link that leads out of it, as the FS of an os.Root does.
type Folders struct{ Own, Library fs.FS }

// A linker gives a running script its files: from the folders, keeping each
// one, or else from a linked text, in the order in which they were kept.
type linker struct {
	source      *Source
	folders     Folders
	predeclared starlark.StringDict

	parts   []part
	modules map[string]starlark.StringDict
	loading []string
	used    map[bool]int // bytes, by whether they are of tables
	// fault is the first that has a place of its own. The interpreter would put it at the load.
	fault *Fault
}

const linkerKey = "linker"

// Link runs the top level of the script, with load(), and returns it with every
// file that it read linked into its Source. A linked text reads only from
// itself. Any error is a *Fault.
func (s *Source) Link(runner *Runner, vocabulary starlark.StringDict, folders Folders) (*Program, error) {
	l := &linker{
		source: s, folders: folders, modules: map[string]starlark.StringDict{}, used: map[bool]int{false: len(s.main)},
		predeclared: starlark.StringDict{"record": starlark.NewBuiltin("record", makeRecord)},
	}
	maps.Copy(l.predeclared, vocabulary)
	runner.thread.Load = l.load
	runner.thread.SetLocal(linkerKey, l)

	program := &Program{Name: s.name}
	err := runner.guard(s.name, 0, func() (err error) {
		program.Globals, err = l.run(&runner.thread, s.name, s.main)
		return err
	})
	switch {
	case l.fault != nil:
		return nil, l.fault
	case err != nil:
		return nil, err
	case len(l.parts) < len(s.parts):
		return nil, &Fault{File: s.name, Message: fmt.Sprintf("the linked text holds %q, which is never read", s.parts[len(l.parts)].path)}
	case s.linked != "":
		program.Source = s.linked
	case l.parts == nil:
		program.Source = s.main
	default:
		program.Source = joinLinked(s.main, l.parts)
	}
	if len(program.Source) > MaxLinkedBytes {
		return nil, &Fault{File: s.name, Message: fmt.Sprintf("once linked, the files are larger than the limit of %d MB", MaxLinkedBytes>>20)}
	}
	for _, p := range l.parts {
		program.Paths = append(program.Paths, p.path)
	}
	program.Digest = digestOf(program.Source)
	return program, nil
}

func (l *linker) run(thread *starlark.Thread, name, text string) (globals starlark.StringDict, err error) {
	if err = checkSource(name, []byte(text)); err == nil {
		globals, err = starlark.ExecFileOptions(dialect(), thread, name, text, l.predeclared)
	}
	if err != nil && l.fault == nil {
		if !errors.As(err, &l.fault) {
			l.fault = locate(err, name, 0)
		}
	}
	return globals, err
}

func (l *linker) load(thread *starlark.Thread, given string) (starlark.StringDict, error) {
	name, err := cleanPath(given)
	if err != nil {
		return nil, err
	}
	if globals, done := l.modules[name]; done {
		return globals, nil
	}
	if i := slices.Index(l.loading, name); i >= 0 {
		return nil, fmt.Errorf("the loads make a cycle: %s loads %s", strings.Join(l.loading[i:], " loads "), name)
	}
	text, err := l.include(kindLoad, name, nil)
	if err != nil {
		return nil, err
	}
	l.loading = append(l.loading, name)
	globals, err := l.run(thread, l.shown(name), text)
	l.loading, l.modules[name] = l.loading[:len(l.loading)-1], globals
	return globals, err
}

// An Included is a file that a word has read.
type Included struct {
	// File is the name by which a Fault should call it.
	File string
	Text string
}

// Include reads a file for a word such as data(), and links it in. If convert
// is given, what it makes of the file is linked in the file's place, and it is
// not called when the script runs from a linked text. So a reader may be mended
// without changing any stored run.
func Include(c Call, kind Kind, given string, convert func(file string, text []byte) (string, error)) (Included, error) {
	l, ok := c.Thread.Local(linkerKey).(*linker)
	if !ok {
		return Included{}, fmt.Errorf("%s() works only at the top level of a file", c.Word)
	}
	name, err := cleanPath(given)
	var text string
	if err == nil {
		text, err = l.include(kind, name, convert)
	}
	if err != nil {
		return Included{}, fmt.Errorf("cannot read %s: %w", given, err)
	}
	return Included{l.shown(name), text}, nil
}

func cleanPath(given string) (string, error) {
	name := path.Clean(given)
	switch {
	case strings.Contains(given, `\`):
		return "", errors.New(`write a path with / and not \`)
	case !fs.ValidPath(name) || strings.Contains(name, ":"):
		return "", errors.New("the path leaves the folder; give one that starts from the main file's folder and stays in it")
	case strings.Contains("/"+name, "/."):
		return "", errors.New("hidden files are not read, since whatever is read goes into the evidence of every run")
	}
	return name, nil
}

// shown is the name of a file as the author would open it.
func (l *linker) shown(name string) string {
	if strings.HasPrefix(name, LibraryPrefix) {
		return name
	}
	return filepath.Join(filepath.Dir(l.source.name), filepath.FromSlash(name))
}

func (l *linker) include(kind Kind, name string, convert func(string, []byte) (string, error)) (string, error) {
	if l.source.linked != "" {
		return l.next(kind, name)
	}
	read, err := l.read(kind, name)
	if err != nil {
		return "", err
	}
	if convert == nil {
		convert = func(_ string, text []byte) (string, error) { return string(text), nil }
	}
	text, err := convert(l.shown(name), read)
	if err != nil {
		return "", err
	}
	l.parts = append(l.parts, part{kind, name, text})
	return text, nil
}

func (l *linker) next(kind Kind, name string) (string, error) {
	rest := l.source.parts[len(l.parts):]
	if len(rest) == 0 || rest[0].kind != kind || rest[0].path != name {
		return "", errors.New("the linked text does not hold it")
	}
	l.parts = append(l.parts, rest[0])
	if kind == KindTable { // its size as a file is no longer known, and MaxLinkedBytes bounds it
		return rest[0].text, nil
	}
	return rest[0].text, l.use(kind, len(rest[0].text))
}

func (l *linker) read(kind Kind, name string) ([]byte, error) {
	folder := l.folders.Own
	inner, inLibrary := strings.CutPrefix(name, LibraryPrefix)
	if inLibrary {
		folder = l.folders.Library
	}
	if folder == nil {
		return nil, errors.New("the script was given alone, without its folder")
	}
	info, err := fs.Stat(folder, inner)
	switch {
	case errors.Is(err, fs.ErrNotExist) && inLibrary:
		known, _ := fs.Glob(folder, "*.star") // only a bad pattern fails
		return nil, fmt.Errorf("the library has no such file; it has %s", strings.Join(known, ", "))
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s", l.shown(name))
	case err != nil:
		return nil, fmt.Errorf("%w (a link may not lead out of the folder)", err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file")
	case kind == kindLoad && info.Size() > savedBytesPerByte*(MaxSourceBytes+1):
		return nil, tooLarge(l.shown(name))
	case info.Size() > 2*int64(limitOf(kind))+2: // UTF-16 takes twice the bytes
		return nil, l.use(kind, limitOf(kind)+1)
	}
	text, err := fs.ReadFile(folder, inner)
	if err != nil {
		return nil, err
	}
	if text = files.CleanText(text); !utf8.Valid(text) {
		fault := notUTF8(l.shown(name))
		fault.Line = firstBadLine(text)
		return nil, fault
	}
	return text, l.use(kind, len(text))
}

func limitOf(kind Kind) int {
	if kind == KindTable {
		return MaxTableBytes
	}
	return MaxTextBytes
}

func (l *linker) use(kind Kind, bytes int) error {
	isTable := kind == KindTable
	l.used[isTable] += bytes
	switch {
	case l.used[isTable] <= limitOf(kind):
		return nil
	case isTable:
		return fmt.Errorf("with it the tables are larger than the limit of %d MB", MaxTableBytes>>20)
	}
	return fmt.Errorf("with it the Starlark and data files are larger than the limit of %d MB; read long lists with table()", MaxTextBytes>>20)
}

func firstBadLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) {
			break
		}
	}
	return number
}
