// Package studies holds the built-in studies, one Starlark file each, and the
// example that a new study starts from. It knows nothing of how they run.
package studies

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.star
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
	return source, err == nil
}

// Example returns a small, complete study with the given id.
func Example(id string) []byte {
	return []byte(strings.Replace(example, `id = "ultimatum"`, `id = "`+id+`"`, 1))
}
