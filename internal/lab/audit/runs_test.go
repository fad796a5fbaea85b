//go:build !race

package audit_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/labtest"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/sign"
)

// The tests get their runs from the built program, so that not even they import the controller.
// They stay out of -race builds: the auditor starts no goroutine, so those would only be slow.

const secret = "a secret that only these tests sign with"

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "audit-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var key = must.Get(sign.NewKey(secret))

func build(name string, flags ...string) string {
	path := filepath.Join(scratch, name+".exe")
	arguments := append(append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", path}, flags...), "../../../cmd/a2apark")
	if out, err := exec.Command("go", arguments...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, out))
	}
	return path
}

var program = sync.OnceValue(func() string { return build("a2apark") })

// lab runs a lab command, which must end with code. The stand-in is all that is on its PATH.
func lab(code int, args ...string) { labWith(program(), code, args...) }

func labWith(program string, code int, args ...string) {
	command := exec.Command(program, append([]string{"lab"}, args...)...)
	command.Env = []string{sign.SecretVariable + "=" + secret, "PATH=" + must.Get(filepath.Abs("testdata")), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	if out, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != code {
		panic(fmt.Sprintf("lab %q: %v, want exit code %d\n%s", args, command.ProcessState, code, out))
	}
}

func smallMarket(dir string, rounds int, more ...string) []string {
	return append([]string{"run", "market", "--out", dir, "--reps", "1", "--set", "sellers=2", "--set", "private=1", "--set", fmt.Sprint("rounds=", rounds)}, more...)
}

// resumed has one trial of two rounds. Attempt 1 refuses the stand-in's fence and
// stops. Attempt 2 allows it, imports round 1 and stops at the cap. Attempt 3 completes.
var resumed = sync.OnceValue(func() string {
	dir, plan := filepath.Join(scratch, "resumed"), filepath.Join(scratch, "plan.md")
	must.Do(os.WriteFile(plan, []byte("Prices will fall.\n"), 0o666))
	lab(3, smallMarket(dir, 2, "--agent", "seller-1=script:cartel", "--agent", "seller-2=claude-code:main", "--strict-json", "--retries", "1", "--preregistration", plan)...)
	lab(3, "resume", dir, "--strict-json=false", "--max-calls", "3", "--note", "One model fences its JSON.")
	lab(0, "resume", dir, "--max-calls", "6")
	return dir
})

var published = sync.OnceValue(func() string { return publish(resumed()) })

func publish(dir string) string {
	lab(0, "publish", dir, "--out", dir+".zip")
	return unzip(dir+".zip", dir+"-package")
}

func unzip(archive, dir string) string {
	files := must.Get(zip.OpenReader(archive))
	defer files.Close()
	must.Do(os.CopyFS(dir, files))
	return dir
}

func needsShell(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for Claude Code is a shell script")
	}
}

func stampedRun(t *testing.T) (dir string, authority *labtest.Authority) {
	t.Helper()
	dir, authority = filepath.Join(t.TempDir(), "run"), labtest.NewAuthority(t)
	lab(0, smallMarket(dir, 1, "--tsa", authority.Serve())...)
	return dir, authority
}

func run(t testing.TB, dir string, options audit.Options) *audit.Result {
	t.Helper()
	evidence, err := audit.Run(t.Context(), dir, options)
	if err != nil {
		t.Fatal(err)
	}
	return evidence.Result
}

// sound audits a folder that must have no mismatch.
func sound(t testing.TB, dir string) *audit.Result {
	t.Helper()
	result := run(t, dir, audit.Options{Keys: key.Public()})
	for _, m := range result.Mismatches {
		t.Errorf("%s: %s: %s", m.Check, m.Place(), m.Detail)
	}
	return result
}

func wantStatus(t *testing.T, result *audit.Result, want audit.Status, names ...string) {
	t.Helper()
	for _, name := range names {
		if got := result.Check(name).Status; got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func filesIn(dir string) map[string][]byte {
	files := map[string][]byte{}
	must.Do(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func folderOf(t *testing.T, files map[string][]byte) string {
	dir := t.TempDir()
	for name, content := range files {
		must.Do(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must.Do(os.WriteFile(filepath.Join(dir, name), content, 0o666))
	}
	return dir
}

// python is the interpreter itself, since a version manager's shim is slow to start.
var python = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("python3", "-c", "import sys; assert sys.version_info >= (3, 9); print(sys.executable)").Output()
})

// verifyPy runs a copy of verify.py, with no package but the standard library.
func verifyPy(t *testing.T, script string, args ...string) (output string, code int) {
	t.Helper()
	path, err := python()
	if err != nil {
		t.Skip("verify.py needs Python 3.9 or later")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, strings.TrimSpace(string(path)), append([]string{"-I", "-S", script}, args...)...)
	out, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || strings.Contains(string(out), "Traceback") {
		t.Fatalf("verify.py: %v\n%s", err, out)
	}
	return string(out), command.ProcessState.ExitCode()
}
