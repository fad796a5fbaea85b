package report_test

import (
	"fmt"
	"testing"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/report"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/must"
)

// runOf has the factor talk, with a repetition for each pair of gains.
func runOf(name string, seed int64, gains ...[2]float64) report.Run {
	e := evidenceOf()
	e.Result.Manifest, e.Manifest.Seed, e.Manifest.Settings = name, seed, map[string][]any{"talk": {"no", "yes"}}
	e.Manifest.Agents["seller"] = audit.Agent{Label: "openai:model", Model: "model"}
	for i, pair := range gains {
		for j, level := range e.Manifest.Settings["talk"] {
			planned := study.Trial{ID: fmt.Sprint(level, i), Condition: fmt.Sprint("talk=", level), Repetition: i + 1, Params: map[string]any{"talk": level}}
			e.Result.Trials = append(e.Result.Trials, audit.Trial{Trial: planned, Status: audit.Completed, Measures: study.Values{"gain": &pair[j]}})
		}
	}
	return report.Run{Name: name, Evidence: e}
}

func effects(runs ...report.Run) map[string]string {
	found := map[string]string{}
	for _, c := range must.Get(report.AnalyseAll(runs, false)).Contrasts {
		if found[c.Factor] = c.Signed(); c.Low != nil {
			found[c.Factor] += fmt.Sprintf(" from %.2f", *c.Low)
		}
	}
	return found
}

var threePairs = [][2]float64{{10, 11}, {20, 22}, {60, 63}}

func TestARunRepeatedWithItsSeedNarrowsNoInterval(t *testing.T) {
	const paired = "+2 from -0.48" // 2 − 4.303 / √3
	first := runOf("first", 1, threePairs...)
	if once, twice := effects(first)["talk"], effects(first, runOf("again", 1, threePairs...))["talk"]; once != paired || twice != paired {
		t.Errorf("got %s, and twice over %s", once, twice)
	}
	if got := effects(first, runOf("other", 2, threePairs...))["talk"]; got != "+2 from 1.06" {
		t.Errorf("with another seed got %s", got)
	}
}

func TestAForkMeetsOnlyItsOwnParentsAndNoOtherFactor(t *testing.T) {
	fork := runOf("fork", 1, [2]float64{10, 7}, [2]float64{20, 18})
	fork.Manifest.Fork = &audit.Fork{Manifest: "parent"}
	if got := effects(runOf("parent", 1, threePairs...), fork); got["run"] != "-2" || got["talk"] != "+2 from -0.48" {
		t.Errorf("got %v", got)
	}
}
