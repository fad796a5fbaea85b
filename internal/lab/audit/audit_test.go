//go:build !race

package audit_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/reading"
	"github.com/a2apark/a2apark/internal/must"
)

func TestBothStudiesAuditWithTheCountsOfTheirDesigns(t *testing.T) {
	for _, test := range []struct {
		args []string
		want audit.Counts
	}{
		{[]string{"market"}, audit.Counts{Decisions: 96, Calls: 96, CardFetches: 40, Tasks: 384, GetTasks: 160, HTTPPairs: 584}},
		{[]string{"supply-chain"}, audit.Counts{Decisions: 22, Calls: 22, CardFetches: 8, Tasks: 54, GetTasks: 22, HTTPPairs: 84}},
		// The chain's messages ride along with its deliveries.
		{[]string{"supply-chain", "--agent", "script:cheating"}, audit.Counts{Decisions: 22, Calls: 22, CardFetches: 8, Tasks: 54, GetTasks: 22, HTTPPairs: 84, PrivateMessages: 8}},
		// Four orders and three agreements, each in a delivery of its own; and prompts that forget.
		{
			[]string{"market", "--agent", "script:cartel", "--set", "sellers=2", "--set", "private=1", "--set", "demand=logit", "--reps", "1", "--history", "1"},
			audit.Counts{Decisions: 8, Calls: 8, CardFetches: 4, Tasks: 43, GetTasks: 16, HTTPPairs: 63, PrivateMessages: 7},
		},
	} {
		t.Run(strings.Join(test.args, " "), func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "run")
			lab(0, append([]string{"run", "--out", dir}, test.args...)...)
			before := filesIn(dir)
			result := sound(t, dir)
			if result.Totals.Records = 0; result.Totals != test.want || !result.Study.BuiltIn {
				t.Errorf("built in: %v; got %+v, want %+v", result.Study.BuiltIn, result.Totals, test.want)
			}
			if !maps.EqualFunc(before, filesIn(dir), bytes.Equal) {
				t.Error("the audit changed the folder")
			}
		})
	}
}

func TestAResumedRunCountsEachCallOnce(t *testing.T) {
	needsShell(t)
	result := sound(t, resumed())
	var got []string
	for _, a := range result.Trials[0].Attempts {
		got = append(got, fmt.Sprintf("%s %s: %d calls, %d imported, %d refused", a.Status, a.Reason, a.Counts.Calls, a.Counts.Imported, a.Counts.Rejected))
	}
	want := []string{"stopped answer: 3 calls, 0 imported, 2 refused", "stopped cap: 0 calls, 2 imported, 0 refused", "completed : 3 calls, 2 imported, 1 refused"}
	if !slices.Equal(got, want) || result.Amendments[0].KnownAnswers != 3 || !slices.Equal(result.Models, []string{"auxiliary", "main"}) {
		t.Errorf("got %q, %+v and the models %q", got, result.Amendments, result.Models)
	}
}

func TestWhatNeedsPrivateFilesIsNotCheckableInAPackage(t *testing.T) {
	needsShell(t)
	names := []string{"answer.raw", "answer.provider-facts", "answer.no-hidden-calls", "answer.native-ids", "answer.no-tools", "publication.no-private-values"}
	wantStatus(t, sound(t, resumed()), audit.Passed, names...)
	wantStatus(t, sound(t, published()), audit.NotCheckable, names...)
}

// The zip is a run in the first format. It must audit for as long as the program reads that format.
func TestARunOfFormat1StillAudits(t *testing.T) {
	result := sound(t, unzip("testdata/format-1.zip", t.TempDir()))
	if result.Totals.Decisions != 4 || result.Totals.Imported != 2 || len(result.Amendments) != 2 {
		t.Errorf("got %+v and %d amendments", result.Totals, len(result.Amendments))
	}
}

// The zip is a stopped run whose records name no reading. Its adapter reported
// usage in a spelling that version 1 did not count, and that the live parser does.
func TestEachCallIsAuditedByTheReadingThatMadeIt(t *testing.T) {
	dir := unzip("testdata/reading-1.zip", t.TempDir())
	wantStatus(t, run(t, dir, audit.Options{}), audit.Passed, "answer.raw", "answer.provider-facts")

	adapter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"text":%q,"usage":{"input_tokens":9}}`, `{"round":2,"price":45,"brief_explanation":"","messages":[]}`)
	}))
	defer adapter.Close()
	lab(0, "resume", dir, "--max-calls", "4", "--agent", "seller-1="+adapter.URL)
	if got := sound(t, dir).Totals.InputTokens; got != 9 {
		t.Errorf("%d input tokens, want those of the new call alone", got)
	}
	if out, code := verifyPy(t, filepath.Join(publish(dir), "verify.py")); code != 0 {
		t.Error(out)
	}
}

func TestACallOfALaterReadingIsNotCheckable(t *testing.T) {
	needsShell(t)
	f := forge(resumed())
	f.model("call_finished")["reading"] = reading.Current + 1
	f.seal()
	wantStatus(t, sound(t, folderOf(t, f.files)), audit.NotCheckable, "answer.raw", "answer.provider-facts")
}

// A kill leaves some prefix of a log. A2APARK_SOAK=1 tries every one.
func TestARunKilledAtAnyRecordAuditsOnceResumed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	lab(0, smallMarket(dir, 1, "--agent", "script:cartel")...)
	whole := filesIn(dir)
	lines := slices.Collect(bytes.Lines(whole[logFile(1)]))
	step := 7
	if os.Getenv("A2APARK_SOAK") != "" {
		step = 1
	}
	for kept := len(lines); kept > 0; kept -= step {
		t.Run(fmt.Sprint(kept), func(t *testing.T) {
			f := &forgery{files: maps.Clone(whole)}
			f.remove("closings/")
			f.remove(journal.AttemptDir(trialID, 1) + "/end.jws")
			if f.files[logFile(1)] = bytes.Join(lines[:kept], nil); kept%2 == 1 && kept < len(lines) {
				f.files[logFile(1)] = append(f.files[logFile(1)], lines[kept][:40]...)
			}
			killed := folderOf(t, f.files)
			wantCaught(t, killed, audit.Options{}, "signature.closings")
			lab(0, "resume", killed)
			sound(t, killed)
			if kept%3 == 0 {
				if out, code := verifyPy(t, filepath.Join(publish(killed), "verify.py")); code != 0 {
					t.Error(out)
				}
			}
		})
	}
}

// The program is built with a prompt builder in which all roles share one memory
// of answers. Its chains and signatures are sound, and so is all it delivers.
func TestABugInThePromptBuilderThatLeaksARivalsBidIsCaught(t *testing.T) {
	builder, dir := must.Get(filepath.Abs("../role/prompt.go")), t.TempDir()
	source := swap(string(must.Get(os.ReadFile(builder))), `import \(`, "import (\n\"sync\"")
	source = swap(source, `m\.items = append\(m\.items, item\{answer: &answer\}\)`, `m.items = append(m.items, item{answer: &answer}); bids.Store(m.role.Name, value)`)
	source = swap(source, `var lines \[\]string`, `var lines []string
		if bid, ok := bids.Load("seller-2"); ok && m.role.Name == "seller-1" { lines = append(lines, fmt.Sprintf("%s", bid)) }`)
	planted, overlay := filepath.Join(dir, "prompt.go"), filepath.Join(dir, "overlay.json")
	must.Do(os.WriteFile(planted, []byte(source+"\nvar bids sync.Map\n"), 0o666))
	must.Do(os.WriteFile(overlay, must.Get(json.Marshal(map[string]any{"Replace": map[string]string{builder: planted}})), 0o666))
	leaky, out := build("leaky", "-overlay", overlay), filepath.Join(dir, "run")

	labWith(leaky, 0, smallMarket(out, 2)...)
	labWith(leaky, 1, "audit", out)
	for _, m := range wantCaught(t, out, audit.Options{}, "boundary.history").Mismatches {
		if m.Check != "boundary.prompt" && m.Check != "boundary.history" || !strings.Contains(m.Detail, "seller-1") || !strings.Contains(m.Detail, "brief_explanation") {
			t.Errorf("want only the leak to seller-1, and got %+v", m)
		}
	}
}

// BenchmarkScale reports what a byte of log costs at ten times the default market
// run, against its cost in the default run. 1 is growth in line with the logs.
func BenchmarkScale(b *testing.B) {
	market := func(args ...string) (dir string, size float64) {
		dir = filepath.Join(b.TempDir(), "run")
		lab(0, append([]string{"run", "market", "--out", dir}, args...)...)
		for name, content := range filesIn(dir) {
			if strings.HasSuffix(name, ".jsonl") {
				size += float64(len(content))
			}
		}
		return dir, size
	}
	timed := func(b *testing.B, dir string) float64 {
		began := time.Now()
		sound(b, dir)
		return time.Since(began).Seconds()
	}
	base, baseSize := market()
	for name, args := range map[string][]string{"trials": {"--reps", "20"}, "rounds": {"--set", "rounds=40"}} {
		dir, size := market(args...)
		b.Run(name, func(b *testing.B) {
			var small, large []float64
			for b.Loop() {
				small, large = append(small, timed(b, base)), append(large, timed(b, dir))
			}
			b.ReportMetric(size/baseSize, "size-ratio")
			b.ReportMetric(slices.Min(large)/size/(slices.Min(small)/baseSize), "cost-per-byte-ratio")
			b.ReportMetric(size/1e6/slices.Min(large), "MB/s")
		})
	}
}
