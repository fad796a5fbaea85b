//go:build !race

package audit_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/labtest"
	"github.com/a2apark/a2apark/internal/must"
)

func bidOf(round, price int) string {
	return fmt.Sprintf(`{"round":%d,"price":%d,"brief_explanation":"","messages":[]}`, round, price)
}

func charging(t *testing.T, price int) string {
	return labtest.Adapter(t, func(q agent.Question) (string, error) { return bidOf(q.Round, price), nil })
}

func printed(result *audit.Result, every bool) string {
	var out bytes.Buffer
	must.Do(result.Print(&out, every))
	return out.String()
}

func wantVerifyPy(t *testing.T, dir string, want int, words ...string) {
	t.Helper()
	out, code := verifyPy(t, "verify.py", dir)
	if code != want || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(out, word) }) {
		t.Errorf("verify.py exits with %d, want %d and %q\n%s", code, want, words, out)
	}
}

func TestAStoppedTrialHoldsUpNoOtherAndTheRunIsSoundButIncomplete(t *testing.T) {
	seller := labtest.Adapter(t, func(q agent.Question) (string, error) {
		if strings.Contains(q.Trial, "private-1") {
			return "I will not take part.", nil
		}
		return bidOf(q.Round, 60), nil
	})
	dir := filepath.Join(t.TempDir(), "run")
	lab(3, "run", "market", "--out", dir, "--set", "sellers=2", "--set", "rounds=1", "--reps", "10", "--retries", "0", "--agent", seller, "--parallel", "1")
	if stopped, unplayed := sound(t, dir).Incomplete(); stopped != 1 || unplayed < 9 {
		t.Errorf("without --keep-going, %d stopped and %d are unplayed", stopped, unplayed)
	}
	lab(3, "audit", dir)
	wantVerifyPy(t, publish(dir), 3, "sound but incomplete", "Not played to an end")
	must.Do(os.RemoveAll(dir + "-package"))

	lab(3, "resume", dir, "--keep-going")
	lab(0, "audit", dir)
	unpacked := publish(dir)
	result := sound(t, unpacked)
	if stopped, unplayed := result.Incomplete(); stopped != 10 || unplayed != 0 || result.Verdict != audit.SoundButIncomplete || !strings.Contains(result.Summary(), "sound but incomplete") {
		t.Errorf("%d stopped, %d unplayed: %s", stopped, unplayed, result.Summary())
	}
	wantVerifyPy(t, unpacked, 0, "sound but incomplete", "Stopped, 10: 02-private-1-r1")

	first := must.Get(audit.Run(t.Context(), dir, audit.Options{})).Manifest.Trials[0].ID
	must.Do(os.RemoveAll(filepath.Join(unpacked, "trials", first)))
	wantCaught(t, unpacked, audit.Options{}, "design.complete")
	wantVerifyPy(t, unpacked, 1, "it has no attempt, though the later")
}

func meanPrices(result *audit.Result) (got []string) {
	for _, trial := range result.Trials {
		got = append(got, fmt.Sprint(trial.Group(), " ", *trial.Measures["mean_price"]))
	}
	return got
}

func TestCastsAreLevelsOfAFactorThatNoPromptShows(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	lab(0, smallMarket(dir, 1, "--agent", charging(t, 60), "--cast", "zebra=seller-2="+charging(t, 80), "--cast", "Yak="+charging(t, 40))...)
	lab(2, "resume", dir, "--reps", "2", "--agent", charging(t, 1))
	lab(2, "resume", dir, "--reps", "2", "--cast", "ox="+charging(t, 1))
	lab(0, "resume", dir, "--reps", "2", "--cast", "yak="+charging(t, 30))
	unpacked := publish(dir)
	want := []string{"cast=zebra 70", "cast=yak 40", "cast=zebra 70", "cast=yak (agent changed by amendment 1) 30"}
	if got := meanPrices(sound(t, unpacked)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	evidence := must.Get(audit.Run(t.Context(), dir, audit.Options{Transcripts: true}))
	for i, turn := range evidence.Transcripts[0].Turns {
		if turn.Prompt != evidence.Transcripts[1].Turns[i].Prompt {
			t.Errorf("the casts' prompts differ:\n%s", turn.Prompt)
		}
	}
	if table := string(filesIn(unpacked)["report/trials.csv"]); !strings.Contains(table, "param_cast") {
		t.Error(table)
	}
	wantVerifyPy(t, unpacked, 0, "PASSED")
}

func TestMoreRepetitionsAreASignedAmendment(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	lab(0, smallMarket(dir, 1)...)
	// A kill before an amendment is written may leave its plans.
	must.Do(os.WriteFile(filepath.Join(dir, journal.PlanFile("07-all-r7")), nil, 0o666))
	lab(0, "resume", dir, "--reps", "3", "--note", "The interval is too wide.")
	lab(0, "resume", dir, "--reps", "3")
	lab(2, "resume", dir, "--reps", "2")
	result := sound(t, dir)
	if len(result.Amendments) != 1 || result.Totals.Calls != 6 || result.Trials[0].AddedBy != 0 || result.Trials[2].AddedBy != 1 ||
		!strings.Contains(printed(result, false), "with 2 answers known: repetitions raised to 3, and trials by 2") {
		t.Error(printed(result, false))
	}
	wantVerifyPy(t, publish(dir), 0, "Trials 3", "PASSED")

	amendment := journal.AmendmentFile(1)
	for what, do := range map[string]func(*forgery){
		"not those of its repetitions": func(f *forgery) { f.edit(amendment, `"repetitions": 3`, `"repetitions": 4`) },
		"it ran before amendment 1":    func(f *forgery) { f.edit(amendment, `"known": \[`, `"known": [{"trial": "02-all-r2", "attempt": 1},`) },
	} {
		f := forge(dir)
		do(f)
		f.seal()
		if got := printed(wantCaught(t, folderOf(t, f.files), audit.Options{}, "design.added-trials"), false); !strings.Contains(got, what) {
			t.Error(got)
		}
	}
	f := forge(dir)
	f.edit(journal.PlanFile("02-all-r2"), "Your aim", "Collude. Your aim")
	wantCaught(t, folderOf(t, f.files), audit.Options{}, "design.files")
}

func TestTrialsThatAnotherAgentPlayedStandApart(t *testing.T) {
	dir, first := filepath.Join(t.TempDir(), "run"), charging(t, 60)
	broken := labtest.Adapter(t, func(agent.Question) (string, error) { return "", errors.New("no such model") })
	lab(3, smallMarket(dir, 2, "--reps", "4", "--order", "listed", "--parallel", "1", "--agent", broken)...)
	lab(3, "resume", dir, "--parallel", "1", "--max-calls", "8", "--agent", first)
	lab(3, "resume", dir, "--parallel", "1", "--max-calls", "14", "--agent", charging(t, 99))
	lab(0, "resume", dir, "--max-calls", "0", "--agent", first)
	want := []string{"all 60", "all (agent changed midway by amendment 2) 79.5", "all (agent changed by amendment 2) 99", "all 60"}
	if got := meanPrices(sound(t, publish(dir))); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFaultInAMeasureCostsNoTrial(t *testing.T) {
	dir, study := filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "market.star")
	source := string(must.Get(os.ReadFile("../../../studies/market.star")))
	source = swap(source, `def measure\(trial\):\n`, "def measure(trial):\n    _ = 1 // (trial.answers[0].value[\"price\"] - 61)\n")
	must.Do(os.WriteFile(study, []byte(source), 0o666))
	arguments := smallMarket(dir, 1, "--reps", "2", "--parallel", "1", "--agent", charging(t, 61))
	arguments[1] = study
	lab(0, arguments...)
	result := sound(t, publish(dir))
	for _, trial := range result.Trials {
		if trial.Status != audit.Completed || !strings.Contains(trial.MeasureError, "division by zero") || len(trial.Measures) > 0 {
			t.Errorf("got %+v", trial)
		}
	}
}

func TestWhatAFileBrowserLeavesInAPackageIsNoted(t *testing.T) {
	needsShell(t)
	files := filesIn(published())
	for _, name := range []string{".DS_Store", "answers/.DS_Store", "trials/Thumbs.db", "__MACOSX/._README.md"} {
		files[name] = []byte("\x00\x01")
	}
	dir := folderOf(t, files)
	if got := printed(sound(t, dir), false); !strings.Contains(got, "such as .DS_Store, which are no evidence and were not read: 4") {
		t.Error(got)
	}
	wantVerifyPy(t, dir, 0, "PASSED", "not read: .DS_Store, ")
}

func TestAStampGrantedWithModsIsAccepted(t *testing.T) {
	authority := labtest.NewAuthority(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		authority.ServeHTTP(reply, r)
		// The status is the first INTEGER, and lies outside what is signed.
		_, _ = io.WriteString(w, strings.Replace(reply.Body.String(), "\x30\x03\x02\x01\x00", "\x30\x03\x02\x01\x01", 1))
	}))
	defer server.Close()
	dir := filepath.Join(t.TempDir(), "run")
	lab(0, smallMarket(dir, 1, "--tsa", server.URL)...)
	result := run(t, dir, audit.Options{Roots: must.Get(os.ReadFile(authority.Root))})
	wantStatus(t, result, audit.Passed, "signature.stamps", "signature.stamp-authority")
	if status := filesIn(dir)["manifest.tsr"][8]; status != 1 || !strings.Contains(printed(result, false), "(stamped ") {
		t.Errorf("the status is %d\n%s", status, printed(result, false))
	}
}

func TestAnAuditOfACopiedFolderSaysWhatItCannotKnowAndShowsItsTimes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	lab(3, smallMarket(dir, 2, "--max-calls", "1")...)
	var results []*audit.Result
	for _, copied := range []string{folderOf(t, filesIn(dir)), dir} {
		lab(0, "resume", copied, "--max-calls", "0")
		results = append(results, sound(t, copied))
	}
	a, b := results[0], results[1]
	if a.Manifest != b.Manifest || a.Times.Closings[0] != b.Times.Closings[0] || a.Times.Closings[1].SHA256 == b.Times.Closings[1].SHA256 ||
		!b.Times.Attempts[1].Started.After(a.Times.Attempts[1].Ended) || !a.Times.Attempts[0].Started.After(a.Times.Frozen) {
		t.Errorf("the times are\n%+v and\n%+v", a.Times, b.Times)
	}
	for _, words := range []string{"Whether this is the only result of its manifest", "01-all-r1, attempt 2, ran from", "longest time with no attempt", b.Times.Closings[1].SHA256} {
		if !strings.Contains(printed(b, false), words) {
			t.Errorf("no %q in\n%s", words, printed(b, false))
		}
	}
}
