package report_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/net/html"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/report"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// evidenceOf is a run of one condition, with a trial for each gain. NaN is a trial that stopped.
func evidenceOf(gains ...float64) *audit.Evidence {
	e := &audit.Evidence{
		Manifest: &audit.Manifest{Agents: map[string]audit.Agent{"seller": {Label: "openai:model", Kind: agent.OpenAI}}},
		Result:   &audit.Result{Study: audit.Study{Measures: []study.Measure{{Name: "gain"}}}, Checks: audit.Checks()},
	}
	for i, gain := range gains {
		trial := audit.Trial{Trial: study.Trial{ID: fmt.Sprint("t", i), Condition: "all", Repetition: i + 1}, Status: "stopped"}
		if !math.IsNaN(gain) {
			trial.Status, trial.Measures = audit.Completed, study.Values{"gain": &gain}
		}
		e.Result.Trials = append(e.Result.Trials, trial)
	}
	return e
}

// saying gives the first trial one answer, in which text stands wherever an agent's can.
func saying(text string) *audit.Evidence {
	e := evidenceOf(1)
	value, _ := json.Marshal(map[string]string{text: text})
	turn := audit.Turn{
		Round: 1, Stage: "bid", Role: "seller", Try: 1, Prompt: text, Text: text, Value: value,
		Heard:      []study.Received{{Sender: "buyer", Data: value, Messages: []string{text}}},
		Deliveries: []audit.Delivered{{To: "buyer", Fields: []string{text}, Messages: 1}},
		Messages:   []audit.Message{{To: text, Text: text}},
	}
	e.Result.Models = []string{text}
	e.Result.Amendments = []audit.Amendment{{Note: text}}
	e.Result.Mismatches = []audit.Mismatch{{Detail: text}}
	e.Transcripts = []*audit.Transcript{{
		Trial: e.Result.Trials[0].Trial, Roles: []study.Role{{Name: "seller", Brief: text}, {Name: "buyer"}},
		Turns: []*audit.Turn{&turn, {Round: 1, Role: "seller", Text: text, Failure: "not_json"}},
	}}
	e.Transcripts[0].Charts = []study.Chart{{Title: text, Series: []study.Series{{Name: text, Values: []float64{20, 100}}}, Lines: []study.Line{{Name: "Nash", Value: 20}, {Name: "Monopoly", Value: 100}}}}
	e.Transcripts[0].Statements = []study.Statement{{Round: 1, Stage: "bid", Role: "seller", Said: text, Truth: text}}
	return e
}

func files(t *testing.T, evidence *audit.Evidence) map[string][]byte {
	t.Helper()
	made, err := report.Analyse(evidence).Files()
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func rows(t *testing.T, content []byte) [][]string {
	t.Helper()
	all, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return all[1:]
}

// elements returns the page's elements, and its text.
func elements(t *testing.T, page []byte) (all []*html.Node, text string) {
	t.Helper()
	document, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	var texts strings.Builder
	for node := range document.Descendants() {
		if node.Type == html.ElementNode {
			all = append(all, node)
		} else if node.Type == html.TextNode && node.Parent.Data != "style" {
			texts.WriteString(node.Data)
		}
	}
	return all, texts.String()
}

func TestEstimates(t *testing.T) {
	for _, test := range []struct {
		name    string
		gains   []float64
		row     string
		caution string
	}{
		// 3 ± t(0.975, 4) × √(2.5 / 5), with t = 2.776445105.
		{"five trials give Student's interval", []float64{1, 2, 3, 4, 5}, "5,0,3,1.036756839,4.963243161,1,5", ""},
		{"one trial gives none", []float64{-2}, "1,0,-2,,,-2,-2", "too few trials to conclude anything"},
		{"values that do not vary give none", []float64{1, 1, 1, 1, 1}, "5,0,1,,,1,1", ""},
		{"a stopped trial is missing and not zero", []float64{2, 2, 2, 2, math.NaN()}, "4,1,2,,,2,2", "a condition has 4 completed trials"},
		{"no completed trial gives no mean", []float64{math.NaN()}, "0,1,,,,,", "not completed: 1"},
		{"an interval that overflows is left out", []float64{-1e308, 1e308}, "2,0,0,,,-1e+308,1e+308", "too few"},
	} {
		t.Run(test.name, func(t *testing.T) {
			evidence := evidenceOf(test.gains...)
			made := files(t, evidence)
			if got := strings.Join(rows(t, made["conditions.csv"])[0][2:], ","); got != test.row {
				t.Errorf("got %s, want %s", got, test.row)
			}
			_, text := elements(t, made[report.PageFile])
			if cautions := report.Analyse(evidence).Cautions; (test.caution == "") != (len(cautions) == 0) || !strings.Contains(text, test.caution) {
				t.Errorf("the cautions are %q, want %q on the page", cautions, test.caution)
			}
		})
	}
}

func TestAgentsTextAddsNoMarkup(t *testing.T) {
	const hostile = `"></title></svg></pre><script>alert(1)</script><img src=x onerror=alert(1)>`
	outline := func(text string) (outline []string, shown string) {
		all, shown := elements(t, files(t, saying(text))[report.PageFile])
		for _, element := range all {
			outline = append(outline, fmt.Sprint(element.Data, len(element.Attr)))
		}
		return outline, shown
	}
	want, _ := outline("plain")
	if got, shown := outline(hostile); !slices.Equal(got, want) || strings.Count(shown, hostile) < 10 {
		t.Errorf("the page has %d elements for %d, and shows the text %d times", len(got), len(want), strings.Count(shown, hostile))
	}
}

func TestAgentsTextIsNoFormulaAndComesBackWhole(t *testing.T) {
	for text, marked := range map[string]bool{
		"=1+1": true, "+1": true, "-1": true, "@SUM(A1)": true, "\t=1": true, " \n=1": true, "\u200b=1": true, "＝1": true, "'quoted": true,
		"a,\"b\"\n=c": false, "": false,
	} {
		made := files(t, saying(text))
		message, answer := rows(t, made["messages.csv"])[0], rows(t, made["answers.csv"])[0]
		for _, cell := range []string{message[5], message[7], answer[11]} {
			if original, cut := strings.CutPrefix(cell, "'"); cut != marked || original != text {
				t.Errorf("%q became %q", text, cell)
			}
		}
	}
}

func TestAPathMeetsTheLinesThatItsValuesEqual(t *testing.T) {
	all, text := elements(t, files(t, saying("Price"))[report.PageFile])
	var lines, points []float64
	for _, element := range all {
		attributes := map[string]string{}
		for _, attribute := range element.Attr {
			attributes[attribute.Key] = attribute.Val
		}
		var x, y, last float64
		if n, _ := fmt.Sscanf(attributes["d"], "M%g %gH", &x, &y); n == 2 && attributes["class"] == "benchmark" {
			lines = append(lines, y)
		} else if n, _ := fmt.Sscanf(attributes["points"], "%g,%g %g,%g", &x, &y, &x, &last); n == 4 {
			points = []float64{y, last}
		}
	}
	if len(lines) != 2 || !slices.Equal(lines, points) || lines[0] <= lines[1] || !strings.Contains(text, "Nash 20") {
		t.Errorf("the lines are at %v and the points at %v", lines, points)
	}
}

func TestALongRunSaysWhatThePageLeavesOutAndTheTablesHoldAll(t *testing.T) {
	evidence := saying("text")
	first := evidence.Transcripts[0]
	first.Turns = slices.Repeat(first.Turns[:1], 70)
	for i := range 69 {
		other := evidence.Result.Trials[0]
		other.ID = fmt.Sprint("later", i)
		evidence.Result.Trials = append(evidence.Result.Trials, other)
		evidence.Transcripts = append(evidence.Transcripts, &audit.Transcript{Trial: other.Trial})
	}
	made := files(t, evidence)
	_, text := elements(t, made[report.PageFile])
	for _, want := range []string{"6 further trials", "the last 8 answers", "messages of 8 later answers"} {
		if !strings.Contains(text, want) {
			t.Errorf("the page does not say %q", want)
		}
	}
	if got := len(rows(t, made["messages.csv"])); got != 70 {
		t.Errorf("messages.csv has %d rows", got)
	}
	if !maps.EqualFunc(made, files(t, evidence), bytes.Equal) {
		t.Error("the same evidence gave other bytes")
	}
}
