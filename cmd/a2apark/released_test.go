package main

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Each archive is what an earlier build stored. It is never made again: a new
// format adds an archive and a script beside it.
func TestWhatEachFormatStoredStillOpens(t *testing.T) {
	runScripts(t, "released", testscript.Params{Setup: func(env *testscript.Env) error {
		// The script names its archive in a file of its own.
		name, err := os.ReadFile(filepath.Join(env.WorkDir, "archive"))
		if err != nil {
			return err
		}
		archive, err := zip.OpenReader("testdata/released/" + strings.TrimSpace(string(name)))
		if err != nil {
			return err
		}
		defer archive.Close()
		return os.CopyFS(env.WorkDir, archive)
	}})
}
