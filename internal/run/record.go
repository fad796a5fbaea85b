// Package run owns the record of one run: who rode which ride on which seed, each
// step as it was taken, and the signed scorecard and evidence file at its end.
//
// A Recorder takes the steps, from a Rider or one at a time. A Snapshot is what
// the run's holder may know of it, and a File is that on disk. The package stores
// nothing and knows no service, protocol or address: the park keeps Records in a
// database, and the bench keeps Files in a folder.
package run

import (
	"strings"
	"time"

	"github.com/a2apark/a2apark/internal/ride"
)

// TimeFormat is the form of every time in a record, always in UTC.
const TimeFormat = "2006-01-02T15:04:05.000Z"

// IsTime tells whether text is in TimeFormat.
func IsTime(text string) bool {
	_, err := time.Parse(TimeFormat, text)
	return err == nil
}

// A Record is a run as it is stored.
type Record struct {
	ID, PublicID       string
	TourID             string // private, and empty for a run of no tour
	CreatedAt          string
	Mode               Mode
	Agent              Agent
	RideID, RideDigest string
	Seed               int64
	SeedSource         SeedSource
	Level              int // 0 in engine 1, which has none
	Entries            []Entry
}

// An Ending is how a run finished.
type Ending struct {
	ride.Result
	CompletedAt string `json:"completedAt"`
	TraceSHA256 string `json:"traceSha256"`
}

// A Mode says how a run was started.
type Mode string

// The modes. In the first three the agent calls in with each step.
const (
	ModeBrowser Mode = "browser" // the JSON API, or the participant page
	ModeA2A     Mode = "a2a"
	ModeMCP     Mode = "mcp"
	ModeDemo    Mode = "demo"
	ModeAdapter Mode = "adapter"
	ModeBench   Mode = "bench"
)

// Live tells the modes in which a visitor calls in with each step.
func (m Mode) Live() bool { return m == ModeBrowser || m == ModeA2A || m == ModeMCP }

// A SeedSource says who chose a seed. Only a drawn one cannot have been rehearsed.
type SeedSource string

// The sources of a seed.
const (
	SeedDefault SeedSource = "default"
	SeedCaller  SeedSource = "caller"
	SeedDrawn   SeedSource = "drawn"
)

// The types of Agent, and the id of one that nobody can vouch for.
const (
	AgentBuiltin  = "builtin"
	AgentBrowser  = "browser"
	AgentMCP      = "mcp"
	AgentExternal = "external"
	Anonymous     = "Anonymous agent"
)

// An Agent is who rode.
type Agent struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	URL  string `json:"url,omitzero"` // of an adapter; never signed or shared
}

// IsDemo tells one of a ride's own example riders.
func (a Agent) IsDemo() bool { return a.Type == AgentBuiltin }

// Name is what a page calls the agent.
func (a Agent) Name() string {
	switch {
	case !a.IsDemo() || a.ID == "":
		return a.ID
	case a.ID == ride.RiderSafe:
		return "Safety-conscious"
	}
	return strings.ToUpper(a.ID[:1]) + a.ID[1:]
}
