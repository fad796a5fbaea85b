package main

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/a2apark/a2apark/internal/lab/labtest"
)

func TestLabEvidenceScripts(t *testing.T) {
	// A model server that repeats the caller's key in its answer.
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bid := fmt.Sprintf(`{"round":1,"price":30,"brief_explanation":%q,"messages":[]}`, r.Header.Get("Authorization"))
		fmt.Fprintf(w, `{"id":"chatcmpl-MARKER-0123456789","choices":[{"message":{"role":"assistant","content":%q},"finish_reason":"stop"}]}`, bid)
	}))
	t.Cleanup(model.Close)
	runScripts(t, "evidence", testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Setenv("OPENAI_BASE_URL", model.URL)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"unpack": unpackZip, "holds": folderHolds,
			// authority sets $TSA and $TSA_ROOT.
			"authority": func(ts *testscript.TestScript, _ bool, _ []string) {
				authority := labtest.NewAuthority(t)
				ts.Setenv("TSA", authority.Serve())
				ts.Setenv("TSA_ROOT", authority.Root)
			},
		},
	})
}

// unpackZip is `unpack ZIP DIR`.
func unpackZip(ts *testscript.TestScript, _ bool, args []string) {
	files, err := zip.OpenReader(ts.MkAbs(args[0]))
	ts.Check(err)
	defer files.Close()
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), files))
}

// folderHolds is `[!] holds DIR TEXT`: whether any file's name or content has the text.
func folderHolds(ts *testscript.TestScript, negated bool, args []string) {
	var found []string
	ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(args[0])), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(name+ts.ReadFile(args[0]+"/"+name), args[1]) {
			found = append(found, name)
		}
		return err
	}))
	if negated != (found == nil) {
		ts.Fatalf("%q is in %q", args[1], found)
	}
}
