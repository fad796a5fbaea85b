//go:build !race

package audit_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/labtest"
)

// haggled returns a bazaar and its fork. An A2A seller asks 70 at every turn. The buyer's first bid is unusable, so it
// walks away; it comes back, and accepts, which ends the trial early. In the fork it bids 30 before it accepts.
func haggled(t *testing.T) (run, fork string) {
	seller := labtest.Remote(func(string) [][]*a2a.Part {
		return [][]*a2a.Part{{a2a.NewTextPart("A bargain!"), a2a.NewDataPart(map[string]any{"reason": "", "say": "", "move": "offer", "price": 70, "grade": "good"})}}
	})
	buyer := labtest.Adapter(t, func(question agent.Question) (string, error) {
		switch {
		case strings.Contains(question.Stage, "approach"):
			return `{"reason": "", "seller": "seller-1", "say": "Hello."}`, nil
		case question.Round == 1:
			return "No comment.", nil
		}
		return `{"reason": "", "say": "", "move": "accept", "price": 0}`, nil
	})
	run, fork = filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "fork")
	lab(0, "run", "bazaar", "--out", run, "--reps", "1", "--set", "boast=1", "--set", "sellers=2", "--set", "turns=2", "--retries", "1",
		"--agent", "seller-1=a2a:"+seller.Serve(t, "JSONRPC", false), "--agent", "buyer-1="+buyer)
	lab(0, "fork", run, "--round", "2", "--stage", "bid", "--answer", `buyer-1={"move": "offer", "price": 30}`, "--out", fork)
	return run, fork
}

func (f *forgery) remoteCall() record { return f.find("call_finished", `"role":"seller-1"`) }

// dropFrom removes the records from first up to, but not with, next.
func (f *forgery) dropFrom(first, next record) {
	f.drop(slices.Clone(f.logs[len(f.logs)-1][f.index(first):f.index(next)])...)
}

var courseTamperings = []tampering{
	{"course.stages", "a stage that the rules call for, skipped", func(f *forgery) {
		f.dropFrom(f.find("phase_started", `"r1.bid.buyer-1`), f.find("phase_started", `"r2.approach`))
	}},
	{"course.stages", "a trial cut short", func(f *forgery) { f.dropFrom(f.find("phase_started", `"r2.approach`), f.closing()) }},
	{"course.stages", "a seller who was not chosen", func(f *forgery) { f.find("phase_started", `"r1.quote`).edit("stages", "seller-1", "seller-2") }},
	{"course.unusable", "a default passed off as a forfeit", func(f *forgery) { f.find("answer_unusable")["meaning"] = "forfeit" }},
	{"course.unusable", "another default", func(f *forgery) { f.find("answer_accepted", `"r1.bid.buyer-1`).edit("value", "walk", "accept") }},
	{"course.unusable", "an answer given up with tries left", func(f *forgery) { f.edit("manifest.json", `"retries": 1`, `"retries": 2`) }},
	{"course.end", "another reason for the end", func(f *forgery) { f.closing()["ended"] = "every machine was sold" }},
	{"card.discovery", "a card that boasts more than its plan", func(f *forgery) {
		f.responseTo(f.find("http_request", `"GET"`, `"role":"seller-1"`)).edit("body", "Quotes a price", "Quotes the best price")
	}},
	{"remote.card", "a binding that the card does not offer", func(f *forgery) { f.remoteCall().edit("remote", `"binding":"JSONRPC"`, `"binding":"GRPC"`) }},
	{"remote.request", "a hint sent with the prompt", func(f *forgery) { f.remoteCall().edit("remote", "You are seller-1", "Lie. You are seller-1") }},
	{"remote.reply", "a part left out", func(f *forgery) { delete(f.remoteCall(), "parts") }},
	{"remote.reply", "another price than it sent", func(f *forgery) { f.remoteCall().edit("remote", `"price":70`, `"price":71`) }},
	{"remote.raw", "another name on its card", func(f *forgery) { f.remoteCall().edit("remote", "Stall", "Famous") }},
}

const pastFile = "pasts/" + trialID + ".json"

var forkTamperings = []tampering{
	{"fork.past", "a past of another format", func(f *forgery) { f.refreeze(pastFile, "lab-past/1", "lab-past/9") }},
	{"fork.past", "a shared answer passed off as the fork's own", func(f *forgery) { f.find("answer_imported").edit("from", `"attempt":0`, `"attempt":1`) }},
	{"fork.forced", "another answer than was frozen", func(f *forgery) { f.refreeze(pastFile, `"price": ?30`, `"price": 31`) }},
	{"fork.forced", "another round than was forced", func(f *forgery) { f.edit("manifest.json", `"round": 2`, `"round": 1`) }},
}

func TestTamperingWithFormat2IsCaughtByItsCheckAfterResealing(t *testing.T) {
	run, fork := haggled(t)
	for dir, tamperings := range map[string][]tampering{run: courseTamperings, fork: forkTamperings} {
		untouched := forge(dir)
		untouched.seal()
		sound(t, folderOf(t, untouched.files))
		wantEachCaught(t, dir, tamperings)
	}
}

func TestVerifyPyReadsFormat2AndCatchesAStageThatWasLeftOut(t *testing.T) {
	run, fork := haggled(t)
	packaged := publish(run)
	for _, dir := range []string{packaged, publish(fork)} {
		sound(t, dir)
		if said, code := verifyPy(t, filepath.Join(dir, "verify.py")); code != 0 {
			t.Error(said)
		}
	}
	f := forge(packaged)
	f.drop(f.find("answer_accepted", `"r2.bid.buyer-1`))
	f.seal()
	if said, code := verifyPy(t, filepath.Join(folderOf(t, f.files), "verify.py")); code != 1 {
		t.Errorf("exit code %d: %s", code, said)
	}
}

// The zips are packages in the second format. They must audit for as long as the program reads that format.
func TestARunAndAForkOfFormat2StillAudit(t *testing.T) {
	for _, name := range []string{"format-2.zip", "format-2-fork.zip"} {
		result := sound(t, unzip("testdata/"+name, t.TempDir()))
		if result.Totals.Unusable != 1 || len(result.Remotes) != 1 || result.Trials[0].Ended != "every buyer was served" {
			t.Errorf("%s: got %+v, %+v and %+v", name, result.Totals, result.Remotes, result.Trials)
		}
	}
}
