// Package library holds the Starlark files that an engine 2 ride reaches as
// load("@lib/NAME.star"). A file that is loaded is linked into the ride's
// source, so changing it here changes that ride's digest, and no stored run.
package library

import (
	"embed"
	"io/fs"
)

//go:embed *.star
var embedded embed.FS

// Files returns the library.
func Files() fs.FS { return embedded }
