package audit

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/study"
)

const pastFormat = "a2apark-lab-past/1"

// A Fork names the run that another comes from, and whose answer it forces.
type Fork struct {
	Run      string `json:"run"`
	Manifest string `json:"manifest"`
	Round    int    `json:"round"`
	Role     string `json:"role"`
}

type forcedAnswer struct {
	Stage string         `json:"stage"`
	Value jsontext.Value `json:"value"`
}

type pastFile struct {
	Format  string       `json:"format"`
	Log     citation     `json:"log"`
	Forced  forcedAnswer `json:"forced"`
	Answers []struct {
		Stage        string `json:"stage"`
		Try          int    `json:"try"`
		PromptSHA256 string `json:"promptSha256"`
		Text         string `json:"text"`
		Parse        string `json:"parse"`
		Invocation   string `json:"invocation"`
		Seq          int    `json:"seq"`
		Hash         string `json:"hash"`
	} `json:"answers"`
}

func pastFileOf(trial string) string { return "pasts/" + trial + ".json" }

// compareForked checks the trials of a fork, which are some of its settings' and keep their parent's ids.
func (a *auditor) compareForked(all []study.Trial) error {
	left := map[string]bool{}
	for _, trial := range all {
		trial.ID = ""
		left[encode(trial)] = true
	}
	for _, trial := range a.Manifest.Trials {
		id := trial.ID
		if trial.ID = ""; !left[encode(trial)] {
			return fmt.Errorf("the trial %s is not one of its settings, or is there twice", id)
		}
		delete(left, encode(trial))
	}
	return nil
}

// readPast takes what a fork's trial shares with its parent for an attempt before the first.
func (t *trial) readPast() {
	at, fork := t.in(pastFileOf(t.planned.ID)), t.Manifest.Fork
	var past pastFile
	text, err := t.read(at.file, maxDocumentBytes)
	if err == nil {
		err = decode(text, &past)
	}
	if !at.expectNil("fork.past", err) || !at.expect("fork.past", past.Format == pastFormat, "its format is %.60q", past.Format) {
		return
	}
	for n, phase := range t.plan.Phases {
		if i := slices.IndexFunc(phase.Stages, func(s study.Stage) bool { return s.ID == past.Forced.Stage }); i >= 0 {
			s := &phase.Stages[i]
			if phase.Round == fork.Round && s.Role == fork.Role && t.plan.RuleAt(s) == "" && t.schemas.Fits(s.Schema, past.Forced.Value) == nil {
				t.forced, t.sharedPhases, t.parentLog = past.Forced, n+1, past.Log.Head
			}
		}
	}
	at.expect("fork.forced", t.forced.Stage != "", "it forces no answer that fits a stage of %.60q in round %d", fork.Role, fork.Round)
	for _, a := range past.Answers {
		t.recorded[question{a.Stage, a.Try, a.PromptSHA256}] = recordedAnswer{origin{0, a.Seq, a.Hash}, a.Invocation, Hash(a.Text)}
		t.parsedUnder[a.Stage], t.triesAllowed[a.Stage] = a.Parse, a.Try
	}
}

// checkShared holds a fork to its parent's answers up to the forced one, and to its own after that.
func (a *attempt) checkShared(s *stage, prompted *record) {
	if a.Manifest.Fork != nil {
		inherited := prompted.Type == "answer_imported" && prompted.From.Attempt == 0
		prompted.at.expect("fork.past", inherited == (s.phase < a.sharedPhases), "%s is asked afresh before the fork, or taken from the parent after it", s.ID)
	}
}
