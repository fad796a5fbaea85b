package rides

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
)

//go:embed starter/greenhouse.star
var starter string

// Create writes a small working ride whose id is the name of its file, and
// returns the path, which gains the extension if it had none.
func Create(path string) (string, error) {
	if !isRideFile(path) {
		if filepath.Ext(path) != "" || path == "" || os.IsPathSeparator(path[len(path)-1]) {
			return "", fmt.Errorf("%q is no name for a ride file; give one that ends in %s", path, Extension)
		}
		path += Extension
	}
	id := strings.ToLower(strings.Join(strings.Fields(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), "-"))
	source := []byte(strings.Replace(starter, `id = "greenhouse"`, "id = "+strconv.Quote(id), 1))
	created, err := ride.Load(path, source)
	if fault, ok := errors.AsType[*script.Fault](err); ok {
		return "", fmt.Errorf("the file's name is the ride's id, and %s", fault.Message)
	}
	catalog, err := Builtin()
	if err != nil {
		return "", err
	}
	if _, err := catalog.With(created); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists already; choose another name", path)
	} else if err != nil {
		return "", err
	}
	_, err = file.Write(source)
	return path, errors.Join(err, file.Close())
}
