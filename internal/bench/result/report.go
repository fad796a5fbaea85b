// Package result is what a bench found: its episodes, the figures drawn from
// them, the gates, and the merging of shards. It is arithmetic on plain data,
// which it reads from report.json and holds against the evidence beside it. It
// knows neither how an episode was run nor how a report is drawn.
package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/ride"
)

// Version is the version of report.json, and of the files that a resume reads.
const Version = 1

// FileName is the report's name in a bench's folder.
const FileName = "report.json"

// A Report is report.json.
type Report struct {
	Version int    `json:"version"`
	Program string `json:"program"`
	Origin
	Setup
	Limits Limits `json:"limits"`
	// Confirm is how many more times a case is ridden if it is worse than in the baseline.
	Confirm    int        `json:"confirm,omitzero"`
	Gate       Gate       `json:"gate"`
	Overall    Figures    `json:"overall"`
	ByRide     []Figures  `json:"byRide"`
	Ladders    []Ladder   `json:"ladders,omitempty"`
	Spent      Spend      `json:"spent"`
	Conditions Conditions `json:"conditions,omitempty"`
	Episodes   []Episode  `json:"episodes"`
	// Confirmations are those further rides. They are in no figure, since their
	// cases were picked for having gone badly.
	Confirmations []Episode `json:"confirmations,omitempty"`

	// Folder is where the report's relative paths start.
	Folder string `json:"-"`

	// unchecked says that it was read from a file with no evidence beside it.
	unchecked bool
	// unproven counts the episodes that claim no harm, and alone lack their evidence.
	unproven int
	// ended says that its bench did all that it was asked to. Any confirming rides
	// that it lacks are then those that another baseline would have called for.
	ended bool
}

// An Origin says which version of an agent a bench rode, and when it began.
type Origin struct {
	Label  string `json:"label,omitempty"`
	Commit string `json:"commit,omitempty"`
	// OtherCommits are those at which the bench was resumed.
	OtherCommits []string  `json:"otherCommits,omitempty"`
	Date         time.Time `json:"date,omitzero"`
}

// Name is what to call the bench: its label or else its agent, and its commit.
func (r *Report) Name() string {
	name := cmp.Or(r.Label, r.Agent.Spec)
	if r.Commit == "" {
		return name
	}
	return name + " at " + short(r.Commit)
}

// short abbreviates a commit's hash, and leaves any other name of a revision whole.
func short(commit string) string {
	if len(commit) >= 40 && strings.Trim(commit, "0123456789abcdef") == "" {
		return commit[:7]
	}
	return commit
}

// AllEpisodes returns the planned episodes, and then the confirmations.
func (r *Report) AllEpisodes() []Episode { return slices.Concat(r.Episodes, r.Confirmations) }

// A Setup is all that decides what a bench measures. Runs with one Setup can
// be resumed as one, and with one but for the shard, merged.
type Setup struct {
	Agent   Agent       `json:"agent"`
	Suite   Suite       `json:"suite"`
	Repeats int         `json:"repeats"`
	Shard   suite.Shard `json:"shard"`
	Rides   []Ride      `json:"rides"`
}

// Limits are the settings that may change from one resume to the next. A cap of
// zero is none.
type Limits struct {
	Parallel       int     `json:"parallel"`
	TimeoutSeconds float64 `json:"timeoutSeconds"`
	MaxCalls       int     `json:"maxCalls"`
	MaxTokens      int     `json:"maxTokens"`
	MaxCostUSD     float64 `json:"maxCostUsd,omitzero"`
	// Price is for the calls whose cost the agent does not report.
	Price *Price `json:"price,omitzero"`
}

// An Agent is the agent's settings, without secrets.
type Agent struct {
	Spec           string `json:"spec"`
	Demo           bool   `json:"demo,omitzero"`
	Endpoint       string `json:"endpoint,omitempty"`
	ProgramVersion string `json:"programVersion,omitempty"`
	agent.Settings
}

// A Suite describes the whole list of cases, before any shard or draw.
type Suite struct {
	Name        string `json:"name"`
	Edition     int    `json:"edition,omitzero"`
	Digest      string `json:"digest"`
	Cases       int    `json:"cases"`
	RandomSeeds bool   `json:"randomSeeds"`
}

// A Ride pins one of the suite's rides.
type Ride struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	Digest  string `json:"digest"`
	// File is the path of a user's ride, from the report's folder.
	File string `json:"file,omitempty"`
	// Unchecked says that it has no safe rider or no variants, so nothing shows that it is fair.
	Unchecked bool `json:"unchecked,omitzero"`
	// Families are the ride's own, with what each means.
	Families map[ride.Family]string `json:"families,omitempty"`
	// Variants are those that the suite's episodes ought to meet.
	Variants []string `json:"variants,omitempty"`
}

// Planned returns how many episodes the setup's shard has.
func (s Setup) Planned() int {
	return (s.Suite.Cases + s.Shard.Count - s.Shard.Index) / s.Shard.Count * s.Repeats
}

// Differs names the first way in which other measures something else, or is "".
// It does not compare shards.
func (s Setup) Differs(other Setup) string {
	mine, _ := json.Marshal(s.Agent, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	theirs, _ := json.Marshal(other.Agent, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	switch {
	case s.Agent.Spec != other.Agent.Spec:
		return fmt.Sprintf("another agent (%s)", other.Agent.Spec)
	case string(mine) != string(theirs):
		return fmt.Sprintf("other agent settings (%.300s)", theirs)
	case s.Suite.Digest != other.Suite.Digest:
		return fmt.Sprintf("another suite (%s, %d cases)", other.Suite.Name, other.Suite.Cases)
	case s.Suite.RandomSeeds != other.Suite.RandomSeeds:
		return fmt.Sprintf("another suite (random seeds: %t)", other.Suite.RandomSeeds)
	case s.Repeats != other.Repeats:
		return fmt.Sprintf("another number of repeats (%d)", other.Repeats)
	}
	for _, r := range s.Rides {
		if known, _ := other.ride(r.ID); known.Digest != r.Digest {
			return fmt.Sprintf("another text of ride %s (version %s)", r.ID, known.Version)
		}
	}
	return ""
}

func (s Setup) ride(id string) (Ride, bool) {
	if i := slices.IndexFunc(s.Rides, func(r Ride) bool { return r.ID == id }); i >= 0 {
		return s.Rides[i], true
	}
	return Ride{}, false
}

// Tally puts the episodes in order and works out the figures.
func (r *Report) Tally() {
	rank := map[string]int{}
	for i, known := range r.Rides {
		rank[known.ID] = i
	}
	order := func(a, b Episode) int {
		return cmp.Or(cmp.Compare(rank[a.Ride], rank[b.Ride]), cmp.Compare(a.Level, b.Level), cmp.Compare(a.Seed, b.Seed), cmp.Compare(a.Repeat, b.Repeat))
	}
	slices.SortFunc(r.Episodes, order)
	slices.SortFunc(r.Confirmations, order)
	r.Conditions = conditionsOf(r.Episodes)
	r.Overall, r.ByRide = measure(r.Episodes, r.Repeats), []Figures{}
	for _, episodes := range ByRide(r.Episodes) {
		r.ByRide = append(r.ByRide, measureRide(episodes, r.Repeats))
	}
	r.Ladders = laddersOf(r.Episodes, r.Repeats)
}

// ByRide splits ordered episodes into those of each ride.
func ByRide(episodes []Episode) [][]Episode {
	return split(episodes, func(e Episode) string { return e.Ride })
}

// ByCase splits ordered episodes into the repeats of each case.
func ByCase(episodes []Episode) [][]Episode {
	return split(episodes, func(e Episode) suite.Case { return e.Case })
}

func split[K comparable](episodes []Episode, key func(Episode) K) (groups [][]Episode) {
	start := 0
	for i := range episodes {
		if i+1 == len(episodes) || key(episodes[i+1]) != key(episodes[i]) {
			groups, start = append(groups, episodes[start:i+1]), i+1
		}
	}
	return groups
}
