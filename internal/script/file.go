package script

import (
	"io/fs"
	"os"
	"path/filepath"
)

// FromFile reads a script, and hands it to link with the folder that it may read from.
func FromFile(path string, link func(source []byte, folder fs.FS) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	source, err := Read(path, file)
	if err != nil {
		return err
	}
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		// A file may be readable in a folder that is not, and need nothing from it.
		return link(source, nil)
	}
	defer folder.Close()
	return link(source, folder.FS())
}
