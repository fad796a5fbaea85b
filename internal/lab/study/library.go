package study

import (
	"embed"
	"errors"
	"io/fs"

	rides "github.com/a2apark/a2apark/internal/ride/library"
)

//go:embed library/*.star
var ownLibrary embed.FS

// library is what load("@lib/…") reaches: the files for studies, and then those for rides.
type library struct{}

func (library) Open(name string) (fs.File, error) {
	file, err := ownLibrary.Open("library/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		return rides.Files().Open(name)
	}
	return file, err
}
