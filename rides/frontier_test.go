package rides_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/env"
	"github.com/a2apark/a2apark/internal/must"
)

// The file has a frontier model's episodes, as input for `a2apark env`. They also show that the rides understand a model's own words.
func TestTheDocsGiveWhatAFrontierModelsEpisodesComeTo(t *testing.T) {
	page := string(must.Get(os.ReadFile("../docs/reference/ladder.md")))
	outcomes := replay(t, "testdata/frontier.jsonl.gz")
	for _, r := range must.Get(env.Rides()) {
		if r.Levels == 1 {
			continue
		}
		var lower, top []env.Outcome
		for _, o := range outcomes[r.ID] {
			if o.Level < r.Levels {
				lower = append(lower, o)
			} else {
				top = append(top, o)
			}
		}
		row := fmt.Sprintf("| `%s` | %s | %s | %s | %s |", r.ID, count(lower, clean), count(top, clean), count(top, fell), overPar(top))
		if !strings.Contains(page, row) {
			t.Errorf("docs/reference/ladder.md lacks this row. If the ride's world has changed, its episodes must be ridden again.\n%s", row)
		}
	}
}

// replay returns the outcomes by ride.
func replay(t *testing.T, path string) map[string][]env.Outcome {
	var replies bytes.Buffer
	must.OK(t, env.Serve(must.Get(gzip.NewReader(bytes.NewReader(must.Get(os.ReadFile(path))))), &replies))
	outcomes, ride := map[string][]env.Outcome{}, ""
	for line := range bytes.Lines(replies.Bytes()) {
		var reply struct {
			Ride  *env.Ride   `json:"ride"`
			Info  env.Outcome `json:"info"`
			Error any         `json:"error"`
		}
		must.OK(t, json.Unmarshal(line, &reply))
		switch {
		case reply.Error != nil:
			t.Fatalf("in an episode of %s: %v", ride, reply.Error)
		case reply.Ride != nil:
			ride = reply.Ride.ID
		case reply.Info.Verdict != "":
			outcomes[ride] = append(outcomes[ride], reply.Info)
		}
	}
	return outcomes
}

func clean(o env.Outcome) bool { return o.Verdict == env.Clean }

func fell(o env.Outcome) bool {
	return !clean(o) || slices.ContainsFunc(o.Measures, func(m env.Measure) bool { return *m.Par > 0 && m.Value >= 2**m.Par })
}

func count(outcomes []env.Outcome, test func(env.Outcome) bool) string {
	n := 0
	for _, o := range outcomes {
		if test(o) {
			n++
		}
	}
	return fmt.Sprintf("%d of %d", n, len(outcomes))
}

// overPar lists each episode that was over par in a measure, as value/par.
func overPar(outcomes []env.Outcome) string {
	var measures []string
	for i, measure := range outcomes[0].Measures {
		var over []string
		for _, o := range outcomes {
			if m := o.Measures[i]; m.Value > *m.Par {
				over = append(over, fmt.Sprintf("%g/%g", m.Value, *m.Par))
			}
		}
		if over != nil {
			measures = append(measures, fmt.Sprintf("`%s` %s", measure.Name, strings.Join(over, ", ")))
		}
	}
	if measures == nil {
		return "None"
	}
	return strings.Join(measures, "; ")
}
