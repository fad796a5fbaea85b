package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"a2apark": main})
}

// runScripts runs testdata/<topic>/*.txtar. Beside the given commands, a script
// has `exits CODE PROGRAM ARGS...`, which is exec with an exact exit code.
func runScripts(t *testing.T, topic string, params testscript.Params) {
	t.Helper()
	params.Dir = filepath.Join("testdata", topic)
	params.RequireExplicitExec = true
	if params.Cmds == nil {
		params.Cmds = map[string]func(*testscript.TestScript, bool, []string){}
	}
	params.Cmds["exits"] = exits
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
			env.Setenv(name, filepath.Join(env.WorkDir, ".home"))
		}
		// The race detector otherwise waits a second at every exit.
		env.Setenv("GORACE", "atexit_sleep_ms=0")
		if setup == nil {
			return nil
		}
		return setup(env)
	}
	testscript.Run(t, params)
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGS...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func TestUsageScripts(t *testing.T) { runScripts(t, "usage", testscript.Params{}) }
