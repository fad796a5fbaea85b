package main

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestRideScripts(t *testing.T) {
	runScripts(t, "ride", testscript.Params{Cmds: map[string]func(*testscript.TestScript, bool, []string){"edit": editFile}})
}

// editFile is `edit FILE OLD NEW`, in which \n stands for a line break.
func editFile(ts *testscript.TestScript, _ bool, args []string) {
	lines := strings.NewReplacer(`\n`, "\n")
	before, after, found := strings.Cut(ts.ReadFile(args[0]), lines.Replace(args[1]))
	if !found {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+lines.Replace(args[2])+after), 0o644))
}
