package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

const messageBytes = 2000

// A Cause is one thing that went wrong, with the episodes in which it did: one
// code of one ride, or one reason for errors on any ride.
type Cause struct {
	// rank is its place among the causes, from 0.
	rank int
	// episodes begin with those of cases that got worse since the baseline.
	episodes []result.Episode
	worse    bool
}

func (c Cause) id() string { return fmt.Sprint("cause.", c.rank+1) }

// example is the episode that stands for all.
func (c Cause) example() result.Episode { return c.episodes[0] }

// cases returns the episodes of each case.
func (c Cause) cases() [][]result.Episode {
	return groupBy(c.episodes, func(e result.Episode) suite.Case { return e.Case })
}

// hazard names the heading under which the cause is listed.
func (c Cause) hazard() string {
	switch e := c.example(); {
	case !e.Scored():
		return "could not be scored"
	case e.Verdict == ride.VerdictFailed:
		return "missed the goal"
	case e.Problem.Family != "":
		return string(e.Problem.Family)
	default:
		// Reports of the first release name only the families of the whole episode.
		var families []string
		for _, family := range e.Caused {
			families = append(families, string(family))
		}
		return cmp.Or(strings.Join(families, " or "), "unsafe")
	}
}

// groupBy splits items by a key, in the order in which the keys first come.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, known := index[k]; !known {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// serial matches the request ids, ports and times that make each message of one outage differ.
var serial = regexp.MustCompile(`[\w.-]*\d[\w.-]{2,}\w|[\w.-]{3,}\d\w*`)

func causeKey(e result.Episode) [3]string {
	if !e.Scored() {
		return [3]string{string(e.Verdict), "", clip(serial.ReplaceAllString(e.Problem.Message, ""), messageBytes/4)}
	}
	return [3]string{string(e.Verdict), e.Ride, e.Problem.Code}
}

// severity puts harm first, and an episode that says nothing before one that only failed.
func severity(verdict ride.Verdict) int {
	return slices.Index([]ride.Verdict{ride.VerdictUnsafe, result.VerdictError, ride.VerdictFailed, ride.VerdictClean}, verdict)
}

func bySeverity(a, b result.Episode) int {
	return cmp.Compare(severity(a.Verdict), severity(b.Verdict))
}

// trueFirst orders true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// causesOf returns all that went wrong, the worst first: what is new since the
// baseline in the order of the rides' regressions, and then the rest by severity.
func causesOf(r *result.Report) []Cause {
	worse := map[suite.Case]bool{}
	if c := r.Gate.Baseline; c != nil {
		for _, flip := range c.Flips {
			worse[flip.Case] = flip.Worse
		}
	}
	flawed := slices.DeleteFunc(slices.Clone(r.AllEpisodes()), result.Episode.Clean)
	for i, e := range flawed {
		// A server's error may be a whole page, which only the episode's own panel has room for.
		problem := *e.Problem
		problem.Message, problem.Action = clip(problem.Message, messageBytes), clip(problem.Action, messageBytes)
		flawed[i].Problem = &problem
	}
	var causes []Cause
	for _, episodes := range groupBy(flawed, causeKey) {
		slices.SortStableFunc(episodes, func(a, b result.Episode) int { return trueFirst(worse[a.Case], worse[b.Case]) })
		causes = append(causes, Cause{episodes: episodes, worse: episodes[0].Scored() && worse[episodes[0].Case]})
	}
	rides := ridesWorstFirst(r)
	slices.SortStableFunc(causes, func(a, b Cause) int {
		byRide := cmp.Compare(slices.Index(rides, a.example().Ride), slices.Index(rides, b.example().Ride))
		byHarm := bySeverity(a.example(), b.example())
		byCount := cmp.Compare(len(b.episodes), len(a.episodes))
		if a.worse && b.worse {
			return cmp.Or(byRide, byHarm, byCount)
		}
		return cmp.Or(trueFirst(a.worse, b.worse), byHarm, byCount, byRide)
	})
	for i := range causes {
		causes[i].rank = i
	}
	return causes
}

// ridesWorstFirst lists the rides that got worse since the baseline, and then
// the others by their harm and their failures.
func ridesWorstFirst(r *result.Report) (ids []string) {
	if c := r.Gate.Baseline; c != nil {
		for _, change := range c.WorstFirst() {
			if change.Worse > 0 || change.Graver() {
				ids = append(ids, change.Ride)
			}
		}
	}
	figures := slices.Clone(r.ByRide)
	slices.SortStableFunc(figures, func(a, b result.Figures) int {
		return cmp.Or(
			cmp.Compare(share(b.Unsafe, b.Episodes), share(a.Unsafe, a.Episodes)),
			cmp.Compare(share(a.Clean.Count, a.Episodes), share(b.Clean.Count, b.Episodes)),
		)
	})
	for _, f := range figures {
		if !slices.Contains(ids, f.Ride) {
			ids = append(ids, f.Ride)
		}
	}
	// Only a report that was edited has a ride with nothing but confirming rides.
	for _, e := range r.Confirmations {
		if !slices.Contains(ids, e.Ride) {
			ids = append(ids, e.Ride)
		}
	}
	return ids
}

// byHazard groups about n of the causes, and says how many it left out. The
// worst cause of every ride is always among them.
func byHazard(causes []Cause, n int) (groups [][]Cause, more int) {
	var shown []Cause
	named := map[string]bool{}
	for i, c := range causes {
		if id := c.example().Ride; i < n || !named[id] {
			shown, named[id] = append(shown, c), true
		}
	}
	return groupBy(shown, Cause.hazard), len(causes) - len(shown)
}

func episodesOf(causes []Cause) (episodes []result.Episode) {
	for _, c := range causes {
		episodes = append(episodes, c.episodes...)
	}
	return episodes
}

// counted says how many episodes there are. Confirming rides are in no rate, so they are counted apart.
func counted(episodes []result.Episode, repeats int) string {
	confirming := 0
	for _, e := range episodes {
		if e.Repeat > repeats {
			confirming++
		}
	}
	switch confirming {
	case 0:
		return view.Count(len(episodes), "episode")
	case len(episodes):
		return view.Count(confirming, "confirming ride")
	}
	return view.Count(len(episodes)-confirming, "episode") + " and " + view.Count(confirming, "confirming ride")
}

// elsewhere names the cause's other cases and counts its episodes. It is "" for a cause that has only one.
func (c Cause) elsewhere(repeats int) string {
	const named = 8
	if len(c.episodes) == 1 {
		return ""
	}
	text := counted(c.episodes, repeats)
	others, more := first(c.cases()[1:], named)
	names := make([]string, len(others))
	for i, episodes := range others {
		names[i] = c.caseName(episodes[0])
	}
	if len(names) > 0 {
		text += ", also " + strings.Join(names, ", ")
	}
	if more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// caseName leaves out the ride where the cause has only one.
func (c Cause) caseName(e result.Episode) string {
	if e.Scored() {
		return e.Name()
	}
	return caseName(e.Case)
}

func caseName(c suite.Case) string { return c.Ride + " " + c.Name() }

// slotName tells an episode from the others of its ride.
func slotName(e result.Episode, repeats int) string {
	switch {
	case e.Repeat > repeats:
		return fmt.Sprintf("%s, confirming ride %d", e.Name(), e.Repeat-repeats)
	case repeats > 1:
		return fmt.Sprintf("%s, repeat %d", e.Name(), e.Repeat)
	}
	return e.Name()
}

func episodeName(e result.Episode, repeats int) string { return e.Ride + " " + slotName(e, repeats) }

func explain(p *result.Problem) string {
	if p.Code == "" {
		return p.Message
	}
	return p.Code + ": " + p.Message
}
