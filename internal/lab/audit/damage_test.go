//go:build !race

package audit_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/report"
	"github.com/a2apark/a2apark/internal/must"
)

func TestAFolderThatCannotBeAuditedGetsAClearError(t *testing.T) {
	needsShell(t)
	for want, damage := range map[string]func(*forgery){
		"has no manifest.json":       func(f *forgery) { f.remove("manifest.json") },
		"manifest.json is damaged":   func(f *forgery) { f.files["manifest.json"] = f.files["manifest.json"][:300] },
		`the format "a2apark-lab/9"`: func(f *forgery) { f.edit("manifest.json", "a2apark-lab/1", "a2apark-lab/9") },
		"is no plain name":           func(f *forgery) { f.edit("manifest.json", `"id": "`+trialID, `"id": "../../outside`) },
		"which is no file of a run":  func(f *forgery) { f.edit("manifest.json", `"preregistration": "`, `"preregistration": "../`) },
		"line 1 of " + logFile(2) + " is larger than the limit of 16 MiB": func(f *forgery) {
			f.files[logFile(2)] = bytes.Repeat([]byte("x"), 17<<20)
		},
	} {
		f := forge(resumed())
		damage(f)
		if _, err := audit.Run(t.Context(), folderOf(t, f.files), audit.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAListedPathThatLeadsOutsideIsNotRead(t *testing.T) {
	needsShell(t)
	f := forge(published())
	f.edit(audit.PublicationFile, `"derived": \{`, `"derived": {"../outside": "`+audit.Hash("x")+`",`)
	dir := folderOf(t, f.files)
	must.Do(os.WriteFile(filepath.Join(dir, "../outside"), []byte("x"), 0o666))
	wantCaught(t, dir, audit.Options{}, "publication.hashes")
	if out, _ := verifyPy(t, "verify.py", dir); !strings.Contains(out, "../outside: it is listed, and missing") {
		t.Error(out)
	}
}

func TestALogOfMillionsOfBadLinesIsGivenUp(t *testing.T) {
	needsShell(t)
	f := forge(resumed())
	f.files[logFile(3)] = bytes.Repeat([]byte("{}\n"), 3_000_000)
	result := wantCaught(t, folderOf(t, f.files), audit.Options{}, "log.chain")
	if read := result.Totals.Records; read > 20_000 || len(result.Mismatches) > 200 {
		t.Errorf("it read %d records and lists %d mismatches", read, len(result.Mismatches))
	}
	wantStatus(t, result, audit.NotCheckable, "boundary.prompt")
}

func TestEveryCutFileIsNoticed(t *testing.T) {
	needsShell(t)
	whole := filesIn(resumed())
	dir := folderOf(t, whole)
	for name, content := range whole {
		if len(content) == 0 {
			continue
		}
		must.Do(os.WriteFile(filepath.Join(dir, name), content[:len(content)/2], 0o666))
		if evidence, err := audit.Run(t.Context(), dir, audit.Options{}); err == nil && len(evidence.Result.Mismatches) == 0 {
			t.Errorf("half of %s passes", name)
		}
		must.Do(os.WriteFile(filepath.Join(dir, name), content, 0o666))
	}
}

// Whatever is done to the records, the audit ends and its report can be drawn.
func TestScrambledRecordsNeverPanic(t *testing.T) {
	needsShell(t)
	random, rounds := rand.New(rand.NewPCG(1, 2)), 40
	if os.Getenv("A2APARK_SOAK") != "" {
		rounds = 1000
	}
	dir := folderOf(t, filesIn(resumed()))
	for range rounds {
		f := forge(resumed())
		for range 1 + random.IntN(6) {
			log := f.logs[random.IntN(len(f.logs))]
			i, j := random.IntN(len(log)), random.IntN(len(log))
			fields := slices.DeleteFunc(slices.Sorted(maps.Keys(log[i])), func(name string) bool { return name == "was" })
			switch field := fields[random.IntN(len(fields))]; random.IntN(4) {
			case 0:
				log[i], log[j] = log[j], log[i]
			case 1:
				log[i] = log[j]
			case 2:
				log[i][field] = log[j][field]
			default:
				log[i][field] = jsontext.Value([]string{`null`, `-1`, `"{}"`, `[]`, `{}`, `"null"`}[random.IntN(6)])
			}
		}
		f.seal()
		for name, content := range f.files {
			must.Do(os.WriteFile(filepath.Join(dir, name), content, 0o666))
		}
		must.Get(report.Analyse(must.Get(audit.Run(t.Context(), dir, audit.Options{Transcripts: true}))).Files())
	}
}
