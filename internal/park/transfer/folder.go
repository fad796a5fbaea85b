// Package transfer owns the folder in which a park's data moves between stores.
// It is laid out as the original A2APark's data directory, so one import reads
// both. An import only adds: it invents no ledger row, and lists no result that
// its person had not published.
package transfer

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/run"
)

const (
	formatVersion = 1

	manifestFile = "export.json"
	// contentsFile names the file of each run, tour and summary, one to a line.
	contentsFile    = "contents.txt"
	keysFile        = "jwks.json"
	eventsFile      = "mcp-events.jsonl"
	erasuresFile    = "erased.txt"
	runsDir         = "runs"
	publicationsDir = "public-results"
	toursDir        = "tours"
)

// A manifest is written first and again last, so that an export that was cut
// short cannot pass for a whole one. The original's folders have none.
type manifest struct {
	FormatVersion int    `json:"formatVersion"`
	Complete      bool   `json:"complete"`
	ExportedAt    string `json:"exportedAt"`
	ExportedBy    string `json:"exportedBy"`
	// Lines counts those of each file that is a list, so that one cut short at a
	// line's end is noticed. The first release's exports lack it, and contentsFile too.
	Lines map[string]int `json:"lines,omitempty"`
}

// Counts says how much there is of each kind.
type Counts struct {
	Runs       int `json:"runs"`
	LedgerRows int `json:"ledgerRows"`
	Summaries  int `json:"summaries"`
	Events     int `json:"events"`
	Erasures   int `json:"erasures"`
	Tours      int `json:"tours,omitzero"`
}

func (c Counts) String() string {
	text := fmt.Sprintf("runs %d, ledger rows %d, summaries %d, events %d, erasures %d", c.Runs, c.LedgerRows, c.Summaries, c.Events, c.Erasures)
	if c.Tours > 0 {
		text += fmt.Sprintf(", tours %d", c.Tours)
	}
	return text
}

// stored is what a park needs to go on with a run, and its run file does not
// show. It makes the file of a run in play as secret as the database.
type stored struct {
	Mode       run.Mode `json:"mode"`
	PublicID   string   `json:"publicId"`
	TourID     string   `json:"tourId,omitzero"`
	Seed       int64    `json:"seed"`
	Retries    [][]byte `json:"retries,omitzero"`
	RideSource string   `json:"rideSource,omitzero"` // until the run file has it
}

// A publicationFile is one file of public-results/.
type publicationFile struct {
	Version     int           `json:"version"`
	Summary     park.Summary  `json:"summary"`
	Published   bool          `json:"published"`
	Consent     *park.Consent `json:"consent"`
	PublishedAt string        `json:"publishedAt,omitzero"`
}

func publicationName(runID string) string {
	sum := sha256.Sum256([]byte(runID))
	return hex.EncodeToString(sum[:]) + ".json"
}

// An eventLine is one line of mcp-events.jsonl.
type eventLine struct {
	EventID string `json:"event_id"`
	RunID   string `json:"run_id"`
	Type    string `json:"type"`
	At      string `json:"at"`
}
