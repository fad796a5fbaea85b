// Package studies holds the built-in studies, one Starlark file each, and the
// example that a new study starts from. It knows nothing of how they run.
package studies

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.star review/*.star
var files embed.FS

//go:embed example/ultimatum.star
var example string

// IDs lists the built-in studies, sorted.
func IDs() []string {
	names, _ := fs.Glob(files, "*.star")
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".star")
	}
	return names
}

// Source returns the file of a built-in study.
func Source(id string) (source []byte, ok bool) {
	source, err := files.ReadFile(id + ".star")
	return source, err == nil && !strings.Contains(id, "/")
}

// Review returns the analysis that a report adds to a built-in study of engine 1, whose own file is frozen.
func Review(id string) (source []byte, ok bool) {
	source, err := files.ReadFile("review/" + id + ".star")
	return source, err == nil
}

// Draft returns the source of a new study with the given id: a copy of the
// built-in study from, or the small example if from is empty.
func Draft(from, id string) (source []byte, ok bool) {
	if from == "" {
		from, source = "ultimatum", []byte(example)
	} else if source, ok = Source(from); !ok {
		return nil, false
	}
	return []byte(strings.Replace(string(source), `id = "`+from+`"`, `id = "`+id+`"`, 1)), true
}
