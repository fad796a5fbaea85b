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
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit makes a suite of each ride and a test of each episode.
func writeJUnit(w io.Writer, r *result.Report) error {
	seconds := func(n float64) string { return fmt.Sprintf("%.3f", n) }
	counts := func(name string, f result.Figures) junitCounts {
		return junitCounts{name, f.Episodes, f.Unsafe + f.Failed, f.Errors, seconds(f.Seconds)}
	}
	root := struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}{junitCounts: counts("a2apark bench: "+agentName(r.Agent), r.Overall)}
	for i, episodes := range result.ByRide(r.Episodes) {
		suite := junitSuite{junitCounts: counts(r.ByRide[i].Ride, r.ByRide[i])}
		for _, e := range episodes {
			test := junitCase{Class: "a2apark." + e.Ride, Name: slotName(e, r.Repeats), Time: seconds(e.Seconds)}
			if p := e.Problem; !e.Scored() {
				test.Error = &junitProblem{string(e.Verdict), p.Message, p.Message}
			} else if !e.Clean() {
				text := fmt.Sprintf("step %d: %s\n%s\nscore %d; evidence in %s", p.Step, p.Action, explain(p), *e.Score, e.RunFile)
				test.Failure = &junitProblem{string(e.Verdict), explain(p), text}
			}
			suite.Cases = append(suite.Cases, test)
		}
		root.Suites = append(root.Suites, suite)
	}
	// Without this, a bench that stopped early would read as all green.
	if len(r.Episodes) < r.Planned() {
		why := strings.Join(r.Gate.Reasons, "; ")
		test := junitCase{Class: "a2apark", Name: "every episode was run", Time: seconds(0), Error: &junitProblem{string(result.Unfinished), why, why}}
		root.Suites = append(root.Suites, junitSuite{junitCounts{"bench", 1, 0, 1, seconds(0)}, []junitCase{test}})
		root.Tests, root.Errors = root.Tests+1, root.Errors+1
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	return encoder.Encode(root)
}
