package main

import (
	"archive/zip"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// The archive is what an earlier build stored. It is never made again: a new
// format adds an archive and a script beside it.
func TestWhatFormatOneStoredStillOpens(t *testing.T) {
	runScripts(t, "released", testscript.Params{Setup: func(env *testscript.Env) error {
		archive, err := zip.OpenReader("testdata/released/format-1.zip")
		if err != nil {
			return err
		}
		defer archive.Close()
		return os.CopyFS(env.WorkDir, archive)
	}})
}
