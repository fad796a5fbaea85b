//go:build !race

package audit_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
)

func TestVerifyPyFailsOnAnyChangedAddedOrRemovedFile(t *testing.T) {
	run := filepath.Join(t.TempDir(), "run")
	lab(0, smallMarket(run, 1)...)
	dir := publish(run)
	if out, code := verifyPy(t, filepath.Join(dir, "verify.py")); code != 0 || !strings.HasSuffix(strings.TrimSpace(out), "PASSED") {
		t.Fatalf("exit code %d\n%s", code, out)
	}
	fails := func(what string) {
		t.Helper()
		if out, code := verifyPy(t, "verify.py", dir); code != 1 || !strings.Contains(out, "MISMATCH") {
			t.Errorf("%s: exit code %d\n%s", what, code, out)
		}
	}
	for name, content := range filesIn(dir) {
		path, changed := filepath.Join(dir, name), slices.Clone(content)
		changed[len(changed)-1] ^= 1
		must.Do(os.WriteFile(path, changed, 0o666))
		fails("changed " + name)
		must.Do(os.Remove(path))
		fails("removed " + name)
		must.Do(os.WriteFile(path, content, 0o666))
	}
	for _, name := range []string{".hidden", "trials/extra.txt"} {
		must.Do(os.WriteFile(filepath.Join(dir, name), nil, 0o666))
		fails("added " + name)
		must.Do(os.Remove(filepath.Join(dir, name)))
	}
	if os.Symlink("README.md", filepath.Join(dir, "link")) == nil {
		fails("added a link")
	}
}

func TestVerifyPyChecksTheReadersKey(t *testing.T) {
	needsShell(t)
	keys := folderOf(t, map[string][]byte{"ours": must.Get(key.Public().MarshalJSON()), "theirs": must.Get(stranger.Public().MarshalJSON()), "junk": []byte("[]")})
	for name, want := range map[string]int{"ours": 0, "theirs": 1, "junk": 2} {
		if out, code := verifyPy(t, "verify.py", published(), "--key", filepath.Join(keys, name)); code != want {
			t.Errorf("with %s: exit code %d, want %d\n%s", name, code, want, out)
		}
	}
}

func TestVerifyPyCatchesWhatAForgerResealed(t *testing.T) {
	needsShell(t)
	for want, do := range map[string]func(*forgery){
		"PASSED":                                     func(*forgery) {},
		"it is not the file that was frozen":         func(f *forgery) { f.edit("preregistration.md", "fall", "rise") },
		"it is a log of another design":              func(f *forgery) { f.find("attempt_started")["plan"] = otherHash },
		"it does not follow the record before":       func(f *forgery) { f.bid()["=prev"] = otherHash },
		"it does not cite the attempt before":        func(f *forgery) { f.find("attempt_started").edit("previous", `[0-9a-f]{64}`, otherHash) },
		"the last closing does not list":             func(f *forgery) { f.remove("closings/003") },
		"the Artifact is not the recorded answer":    func(f *forgery) { f.find("http_response", "```json").edit("body", "```json", "") },
		"try-2.txt is not this answer":               func(f *forgery) { f.edit(anAnswer, "$", "\n") },
		"no earlier attempt has this answer":         func(f *forgery) { f.imported().edit("prompt", "$", " Go high.") },
		"GetTask calls are not those of the plan":    func(f *forgery) { f.drop(f.responseTo(f.readBack()), f.readBack()) },
		"it has other attempts or counts":            func(f *forgery) { f.drop(f.find("message_dropped")) },
		"the publisher's own audit found mismatches": func(f *forgery) { f.edit("audit.json", `"mismatches": \[\]`, `"mismatches": [{}]`) },
		"private/setup.json: it is a private file":   func(f *forgery) { f.list("originals", "private/setup.json", "{}") },
		"has other attempts or counts for":           func(f *forgery) { f.closing()["status"] = "stopped" },
		"is over 16 MiB":                             func(f *forgery) { f.closing()["padding"] = strings.Repeat("x", 16<<20) },
	} {
		t.Run(want, func(t *testing.T) {
			f := forge(published())
			do(f)
			f.seal()
			out, code := verifyPy(t, "verify.py", folderOf(t, f.files))
			resealed := !strings.Contains(out, "did not sign") && !strings.Contains(out, "it was changed")
			if !strings.Contains(out, want) || (code == 0) != (want == "PASSED") || !resealed {
				t.Errorf("exit code %d\n%s", code, out)
			}
		})
	}
}

func TestVerifyPyChecksEachSignature(t *testing.T) {
	needsShell(t)
	whole := filesIn(published())
	// A valid signature of the same key, over another message.
	other := whole["closings/001.jws"][len(whole["closings/001.jws"])-86:]
	for _, name := range []string{"publication.jws", "manifest.jws"} {
		files := maps.Clone(whole)
		files[name] = slices.Concat(whole[name][:len(whole[name])-86], other)
		if out, _ := verifyPy(t, "verify.py", folderOf(t, files)); !strings.Contains(out, "signatures: "+name+": the run's key did not sign it") {
			t.Error(out)
		}
	}
}
