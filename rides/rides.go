// Package rides holds the built-in rides, one Starlark file each, and reads
// users' own from disk. Adding a built-in ride touches no Go.
package rides

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
)

//go:embed *.star
var embedded embed.FS

// Extension ends the name of a ride file.
const Extension = ".star"

// Builtin loads the rides that ship with the program: the three classic ones,
// in the order that their clients expect, and then the rest by id.
func Builtin() (ride.Catalog, error) {
	entries, err := embedded.ReadDir(".")
	if err != nil {
		return nil, err
	}
	var catalog ride.Catalog
	for _, entry := range entries {
		source, err := embedded.ReadFile(entry.Name())
		if err != nil {
			return nil, err
		}
		loaded, err := ride.Load(entry.Name(), source)
		if err != nil {
			return nil, err
		}
		if catalog, err = catalog.With(loaded); err != nil {
			return nil, err
		}
	}
	rank := func(r *ride.Ride) int { return slices.Index([]string{"hostileweb", "market", "bureaucracy"}, r.ID) }
	slices.SortStableFunc(catalog, func(a, b *ride.Ride) int { return cmp.Compare(rank(b), rank(a)) })
	return catalog, nil
}

// File loads one ride file.
func File(path string) (*ride.Ride, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := script.Read(path, file)
	if err != nil {
		return nil, err
	}
	return ride.Load(path, source)
}

// With returns the built-in rides, followed by those in dir unless dir is empty.
func With(dir string) (ride.Catalog, error) {
	catalog, err := Builtin()
	if err != nil || dir == "" {
		return catalog, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("read the folder of rides: %w", err)
	}
	builtin := len(catalog)
	for _, entry := range entries {
		// Editors and macOS leave hidden files that end like their originals.
		if entry.IsDir() || !isRideFile(entry.Name()) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		loaded, err := File(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		if catalog, err = catalog.With(loaded); err != nil {
			return nil, err
		}
	}
	if len(catalog) == builtin {
		return nil, fmt.Errorf("%s holds no %s file; 'a2apark ride new' writes one", dir, Extension)
	}
	return catalog, nil
}

// Find returns the ride that a command line names, by its id in catalog or by its file.
func Find(catalog ride.Catalog, idOrFile string) (*ride.Ride, error) {
	if found := catalog.Find(idOrFile); found != nil {
		return found, nil
	}
	if _, err := os.Stat(idOrFile); err == nil || isRideFile(idOrFile) {
		return File(idOrFile)
	}
	return nil, fmt.Errorf("there is no ride %q; name a %s file or one of %s", idOrFile, Extension, strings.Join(catalog.IDs(), ", "))
}

func isRideFile(name string) bool { return strings.EqualFold(filepath.Ext(name), Extension) }
