package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

func junitSeconds(n float64) string { return fmt.Sprintf("%.3f", n) }

func countsOf(name string, f result.Figures) junitCounts {
	return junitCounts{name, f.Episodes, f.Unsafe + f.Failed, f.Errors, junitSeconds(f.Seconds)}
}

// writeJUnit makes a suite of each ride and a test of each episode.
func writeJUnit(w io.Writer, r *result.Report) error {
	root := junitRoot{junitCounts: countsOf("a2apark bench: "+agentName(r.Agent), r.Overall)}
	// The gate gets a test of its own wherever the episodes alone would read as better than it is.
	if caution := (Summary{Gate: r.Gate}).caution(); caution != "" && (r.Gate.Baseline != nil || root.Failures == 0) {
		root.add(junitCase{Name: caution, Failure: &junitProblem{"concern", caution, strings.Join(r.Gate.Concerns, "\n")}})
	}
	for i, episodes := range result.ByRide(r.Episodes) {
		suite := junitSuite{junitCounts: countsOf(r.ByRide[i].Ride, r.ByRide[i])}
		for _, e := range episodes {
			suite.Cases = append(suite.Cases, testOf(e, r.Repeats))
		}
		root.Suites = append(root.Suites, suite)
	}
	why := strings.Join(r.Gate.Reasons, "; ")
	switch {
	case len(r.Episodes) < r.Planned(), r.Gate.Status == result.Unfinished && root.Errors == 0:
		root.add(junitCase{Name: "every episode was run", Error: &junitProblem{string(result.Unfinished), why, why}})
	case r.Gate.Status == result.Failed && root.Failures == 0:
		root.add(junitCase{Name: "the gate's rules hold", Failure: &junitProblem{string(result.Failed), why, why}})
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	return encoder.Encode(root)
}

// add adds a test of the whole bench, which has either a failure or an error.
func (root *junitRoot) add(test junitCase) {
	test.Class, test.Time = "a2apark", junitSeconds(0)
	counts := junitCounts{Name: "bench", Tests: 1, Errors: 1, Time: test.Time}
	if test.Failure != nil {
		counts.Failures, counts.Errors = 1, 0
	}
	root.Suites = append(root.Suites, junitSuite{counts, []junitCase{test}})
	root.Tests, root.Failures, root.Errors = root.Tests+1, root.Failures+counts.Failures, root.Errors+counts.Errors
}

func testOf(e result.Episode, repeats int) junitCase {
	test := junitCase{Class: "a2apark." + e.Ride, Name: slotName(e, repeats), Time: junitSeconds(e.Seconds), Output: strings.Join(attempts(e), "\n")}
	switch p := e.Problem; {
	case !e.Scored():
		test.Error = &junitProblem{string(e.Verdict), p.Message, p.Message}
	case !e.Clean():
		text := fmt.Sprintf("step %d: %s\n%s\nscore %d; evidence in %s", p.Step, p.Action, explain(p), *e.Score, e.RunFile)
		test.Failure = &junitProblem{string(e.Verdict), explain(p), text}
	}
	return test
}
