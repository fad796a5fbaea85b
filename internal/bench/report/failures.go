package report

import (
	"cmp"
	"slices"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
)

// failures is the suite of the cases that have an episode that is not clean, or in which a risen measure is worse.
func failures(r *result.Report) suite.File {
	names := map[string]string{}
	for _, known := range r.Rides {
		names[known.ID] = cmp.Or(known.File, known.ID)
	}
	file := suite.File{Version: suite.FileVersion, Name: "failures", Cases: []suite.Entry{}}
	rises := map[suite.Case]string{}
	for _, m := range r.Gate.RisenMeasures() {
		for _, c := range m.Changed[:m.Worse] {
			rises[c.Case] = cmp.Or(rises[c.Case], riseOf(m, c))
		}
	}
	for _, tries := range result.ByCase(r.Episodes) {
		if i := slices.IndexFunc(tries, func(e result.Episode) bool { return !e.Clean() }); i >= 0 {
			e := tries[i]
			file.Cases = append(file.Cases, e.Entry(names[e.Ride], string(e.Verdict)+": "+e.Problem.Message))
		} else if e := tries[0]; rises[e.Case] != "" {
			file.Cases = append(file.Cases, e.Entry(names[e.Ride], rises[e.Case]))
		}
	}
	return file
}
