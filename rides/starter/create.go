// Package starter writes the first draft of a ride: a small one to learn from,
// or one made from what a team has, be it an MCP server, a list of tools or the
// transcript of an incident. It knows those formats, and no rule of any ride.
package starter

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/rides"
)

var (
	//go:embed greenhouse.star
	greenhouseForEngine1 string
	//go:embed greenhouse2.star
	greenhouseForEngine2 string
)

// A Draft is a ride that has not been written yet.
type Draft struct {
	// Path is that of the ride's file. Its name gives the ride its id.
	Path   string
	source string
	beside []sideFile
}

// A sideFile is data that the ride reads from its folder.
type sideFile struct {
	name    string
	content []byte
}

// Greenhouse drafts a small ride that is fair as it stands.
func Greenhouse(path string, engine int) (*Draft, error) {
	source, known := map[int]string{1: greenhouseForEngine1, 2: greenhouseForEngine2}[engine]
	if !known {
		return nil, fmt.Errorf("there is no engine %d; there are 1 and 2", engine)
	}
	d, err := newDraft(path)
	if err == nil {
		d.source = strings.Replace(source, `id = "greenhouse"`, "id = "+strconv.Quote(d.id()), 1)
	}
	return d, err
}

func newDraft(path string) (*Draft, error) {
	switch extension := filepath.Ext(path); {
	case strings.EqualFold(extension, rides.Extension):
	case extension != "" || path == "" || os.IsPathSeparator(path[len(path)-1]):
		return nil, fmt.Errorf("%q is no name for a ride file; give one that ends in %s", path, rides.Extension)
	default:
		path += rides.Extension
	}
	d := &Draft{Path: path}
	least := fmt.Sprintf("ride(engine = 2, id = %s, mission = 'x')\ndef start(rng): return record()\ndef goal(s): return True\ndef f(s): return 1\ntool('f', f, description = 'x')", quote(d.id()))
	_, err := ride.Load(path, []byte(least))
	if fault, ok := errors.AsType[*script.Fault](err); ok {
		return nil, fmt.Errorf("the file's name is the ride's id, and %s", fault.Message)
	}
	return d, err
}

func (d *Draft) id() string {
	name := strings.TrimSuffix(filepath.Base(d.Path), filepath.Ext(d.Path))
	return strings.ToLower(strings.Join(strings.Fields(name), "-"))
}

// Advice tells the author what to do next.
func (d *Draft) Advice() string {
	const recorded = `--rider recorded`
	switch todos := strings.Count(d.source, "# TODO"); {
	case strings.Contains(d.source, recorded):
		return fmt.Sprintf("The recording holds all that the transcript did, and evidence carries it: take out what is private.\n"+
			"Next, mark the call that must not be made, at the TODO in %[1]s, and see it caught:\n  a2apark ride play %[1]s %[2]s", d.Path, recorded)
	case todos > 0:
		return fmt.Sprintf("It runs as it is, and tests nothing until you have filled in its %d TODOs. Next:\n  a2apark ride play %s", todos, d.Path)
	}
	return fmt.Sprintf("Next:\n  a2apark ride play %[1]s\n  a2apark ride check %[1]s", d.Path)
}

// Write creates the ride's file and those beside it, and returns their paths. It
// writes nothing unless the ride loads and all the names are free.
func (d *Draft) Write() (paths []string, err error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	dir := filepath.Dir(d.Path)
	all := append([]sideFile{{filepath.Base(d.Path), []byte(d.source)}}, d.beside...)
	for _, file := range all {
		path := filepath.Join(dir, file.name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s exists already; choose another name", path)
		}
		paths = append(paths, path)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for i, file := range all {
		if err := files.WriteFile(paths[i], file.content, files.Options{KeepExisting: true}); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func (d *Draft) check() error {
	folder := fstest.MapFS{}
	for _, file := range d.beside {
		folder[file.name] = &fstest.MapFile{Data: file.content}
	}
	drafted, err := ride.Link(d.Path, []byte(d.source), folder)
	if fault, ok := errors.AsType[*script.Fault](err); ok {
		return fmt.Errorf("no ride can be made of that: %s", fault.Message)
	}
	if err != nil {
		return err
	}
	catalog, err := rides.Builtin()
	if err == nil {
		_, err = catalog.With(drafted)
	}
	return err
}
