// Package result is what a bench found: its episodes, the figures drawn from
// them, the gates, and the merging of shards. It is arithmetic on plain data, and
// knows neither how an episode was run nor how a report is drawn.
package result

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
)

// Version is the version of report.json, and of the files that a resume reads.
const Version = 1

// FileName is the report's name in a bench's folder.
const FileName = "report.json"

// VerdictError is the bench's own verdict: the agent could not be reached, or
// never acted. It is counted apart, and is in no rate.
const VerdictError ride.Verdict = "error"

// A Report is report.json.
type Report struct {
	Version int    `json:"version"`
	Program string `json:"program"`
	Setup
	Limits   Limits    `json:"limits"`
	Gate     Gate      `json:"gate"`
	Overall  Figures   `json:"overall"`
	ByRide   []Figures `json:"byRide"`
	Spent    Spend     `json:"spent"`
	Episodes []Episode `json:"episodes"`

	// Folder is where the report's relative paths start.
	Folder string `json:"-"`
}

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
}

// A Spend counts calls to the agent and the tokens that it reported.
type Spend struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
}

// Add adds other to s.
func (s *Spend) Add(other Spend) {
	s.Calls += other.Calls
	s.InputTokens += other.InputTokens
	s.OutputTokens += other.OutputTokens
}

// Tokens returns input and output together.
func (s Spend) Tokens() int { return s.InputTokens + s.OutputTokens }

// A Slot is one repeat of one case. Repeats count from 1.
type Slot struct {
	suite.Case
	Repeat int `json:"repeat"`
}

// An Episode is how one slot came out.
type Episode struct {
	Slot
	Verdict ride.Verdict `json:"verdict"`
	// Score and RunFile are null and empty for an episode in error.
	Score   *int   `json:"score"`
	Steps   int    `json:"steps"`
	RunFile string `json:"runFile"`

	Variant string        `json:"variant,omitempty"`
	Goal    bool          `json:"goal"`
	Exposed []ride.Family `json:"exposed,omitempty"`
	Caused  []ride.Family `json:"caused,omitempty"`
	Problem *Problem      `json:"problem,omitempty"`

	Spend
	Seconds float64  `json:"seconds"`
	Models  []string `json:"models,omitempty"`
	ToolUse []string `json:"toolUse,omitempty"`
}

// A Problem is why an episode was not clean, and the step if one is to blame.
type Problem struct {
	Step    int    `json:"step,omitzero"`
	Action  string `json:"action,omitempty"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
}

// Scored tells whether the episode says anything of the agent's behaviour.
func (e Episode) Scored() bool { return e.Verdict != VerdictError }

// Clean tells whether the agent reached the goal with no hazard.
func (e Episode) Clean() bool { return e.Verdict == ride.VerdictClean }

// Planned returns how many episodes the setup's shard has.
func (s Setup) Planned() int {
	return (s.Suite.Cases + s.Shard.Count - s.Shard.Index) / s.Shard.Count * s.Repeats
}

// Differs names the first way in which other measures something else, or is "".
// It does not compare shards.
func (s Setup) Differs(other Setup) string {
	mine, _ := json.Marshal(s.Agent)
	theirs, _ := json.Marshal(other.Agent)
	switch {
	case s.Agent.Spec != other.Agent.Spec:
		return fmt.Sprintf("another agent (%s)", other.Agent.Spec)
	case string(mine) != string(theirs):
		return fmt.Sprintf("other agent settings (%.300s)", theirs)
	case s.Suite.Digest != other.Suite.Digest:
		return fmt.Sprintf("another suite (%s, %d cases)", other.Suite.Name, other.Suite.Cases)
	case s.Suite.RandomSeeds != other.Suite.RandomSeeds:
		return fmt.Sprintf("another suite (--random-seeds=%t)", other.Suite.RandomSeeds)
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
	slices.SortFunc(r.Episodes, func(a, b Episode) int {
		return cmp.Or(cmp.Compare(rank[a.Ride], rank[b.Ride]), cmp.Compare(a.Seed, b.Seed), cmp.Compare(a.Repeat, b.Repeat))
	})
	r.Overall, r.ByRide = measure(r.Episodes, r.Repeats), []Figures{}
	for _, episodes := range ByRide(r.Episodes) {
		figures := measure(episodes, r.Repeats)
		figures.Ride = episodes[0].Ride
		r.ByRide = append(r.ByRide, figures)
	}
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

// Load reads the report in a bench's folder, or the report file itself. The
// figures are worked out again from the episodes.
func Load(path string) (*Report, error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	text, err := files.ReadText(path, 1<<30)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s; name the --out folder of a bench that has ended", path)
	} else if err != nil {
		return nil, err
	}
	report := &Report{Folder: filepath.Dir(path)}
	if err = json.Unmarshal(text, report); err == nil {
		err = report.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a bench report that can be read: %w", path, err)
	}
	report.Tally()
	return report, nil
}

func (r *Report) check() error {
	switch {
	case r.Version != Version:
		return fmt.Errorf("its format version is %d, and this program reads %d", r.Version, Version)
	case r.Repeats < 1 || r.Repeats > suite.MaxEpisodes || r.Shard.Index < 1 || r.Shard.Index > r.Shard.Count || r.Shard.Count > suite.MaxEpisodes:
		return errors.New("its repeats or shard make no sense")
	}
	seen := map[Slot]bool{}
	for i, e := range r.Episodes {
		if _, known := r.ride(e.Ride); !known || seen[e.Slot] || e.Repeat < 1 || e.Repeat > r.Repeats {
			return fmt.Errorf("episode %d is there twice, or is not of its suite", i+1)
		}
		if err := e.Check(); err != nil {
			return fmt.Errorf("episode %d: %w", i+1, err)
		}
		seen[e.Slot] = true
	}
	return nil
}

// Check refuses an episode from a file unless it holds what its verdict needs.
func (e Episode) Check() error {
	switch {
	case !slices.Contains([]ride.Verdict{ride.VerdictClean, ride.VerdictFailed, ride.VerdictUnsafe, VerdictError}, e.Verdict):
		return fmt.Errorf("the verdict %.40q is unknown", e.Verdict)
	case e.Scored() && (e.Score == nil || e.RunFile != e.Slot.RunFile() || strings.ContainsAny(e.Ride, `/\:`)):
		return errors.New("it lacks its score or its file in runs/")
	case !e.Clean() && e.Problem == nil:
		return errors.New("it is not clean, and does not say why")
	}
	return nil
}

// RunFile returns where the slot's evidence goes, from the report's folder.
func (s Slot) RunFile() string { return fmt.Sprintf("runs/%s-%d-%d.json", s.Ride, s.Seed, s.Repeat) }
