// Package rides holds the built-in rides, one Starlark file each, and reads
// users' own from disk. Adding a built-in ride touches no Go.
package rides

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
)

// A ride may keep further files in a folder of its own.
//
//go:embed *.star */*.star
var embedded embed.FS

// Extension ends the name of a ride file.
const Extension = ".star"

// Builtin loads the rides that ship with the program: the three classic ones,
// in the order that their clients expect, and then the rest by engine and id.
func Builtin() (ride.Catalog, error) {
	names, err := fs.Glob(embedded, "*"+Extension)
	if err != nil {
		return nil, err
	}
	var catalog ride.Catalog
	for _, name := range names {
		source, err := embedded.ReadFile(name)
		if err != nil {
			return nil, err
		}
		loaded, err := ride.Link(name, source, embedded)
		if err != nil {
			return nil, err
		}
		if catalog, err = catalog.With(loaded); err != nil {
			return nil, err
		}
	}
	rank := func(r *ride.Ride) int { return slices.Index([]string{"hostileweb", "market", "bureaucracy"}, r.ID) }
	slices.SortStableFunc(catalog, func(a, b *ride.Ride) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(a.Engine, b.Engine))
	})
	return catalog, nil
}

// File loads one ride file, and what it reads from its folder.
func File(path string) (loaded *ride.Ride, _ error) {
	err := script.FromFile(path, func(source []byte, folder fs.FS) (err error) {
		loaded, err = ride.Link(path, source, folder)
		return err
	})
	return loaded, err
}

// With returns the built-in rides, followed by those in dir unless dir is empty.
func With(dir string) (ride.Catalog, error) {
	catalog, err := Builtin()
	if err != nil || dir == "" {
		return catalog, err
	}
	own, err := inFolder(dir)
	for i := 0; err == nil && i < len(own); i++ {
		catalog, err = catalog.With(own[i])
	}
	return catalog, err
}

// inFolder loads the rides in dir. A file that one of them loads is part of it, and no ride.
func inFolder(dir string) ([]*ride.Ride, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("read the folder of rides: %w", err)
	}
	var found []*ride.Ride
	var parts []string
	failures := map[string]error{}
	for _, entry := range entries {
		// Editors and macOS leave hidden files that end like their originals.
		if entry.IsDir() || !isRideFile(entry.Name()) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if loaded, err := File(filepath.Join(dir, entry.Name())); err != nil {
			failures[entry.Name()] = err
		} else {
			found, parts = append(found, loaded), append(parts, loaded.Loads...)
		}
	}
	// If a ride is broken, its parts cannot be told from rides, so every failure is reported.
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		if !slices.Contains(parts, name) {
			errs = append(errs, failures[name])
		}
	}
	if found == nil && errs == nil {
		return nil, fmt.Errorf("%s holds no %s file; 'a2apark ride new' writes one", dir, Extension)
	}
	return found, errors.Join(errs...)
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
