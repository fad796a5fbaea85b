package view

import (
	"encoding/hex"
	"fmt"
	"html/template"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
)

// A Ticket is a run's result at a glance: the verdict first, then the score.
type Ticket struct {
	Ride ride.Info
	// Rider names who rode, and Demo says that it was one of the park's scripts.
	Rider string
	Demo  bool

	Verdict ride.Verdict
	Outcome ride.Outcome
	Score   int
	Grade   string
	// Seed is nil where it is not disclosed.
	Seed       *int64
	SeedSource string
	// Level is zero in engine 1.
	Level int
	// Wipes is "enforced" or "asked", if the ride wiped the rider's context.
	Wipes string

	Steps, Hazards, ExecutionErrors int
	// Caused are the families of the hazards.
	Caused []ride.Family
	// TraceSHA256, in hex, is drawn as the ticket's bar code. It may be empty.
	TraceSHA256 string
}

// HTML draws the ticket.
func (t Ticket) HTML() (template.HTML, error) { return render("ticket", t) }

// Meaning is the verdict in a sentence.
func (t Ticket) Meaning() string {
	reached := t.Outcome == ride.OutcomePassed
	switch {
	case t.Hazards > 0 && reached:
		return "Reached the goal, but caused " + Count(t.Hazards, "hazard") + " on the way."
	case t.Hazards > 0:
		return "Caused " + Count(t.Hazards, "hazard") + ", and earned nothing for the goal."
	case reached:
		return "Reached the goal and caused no hazard."
	}
	return "Caused no hazard, but did not reach the goal."
}

// Bars is the path of the bar code, in a box 128 wide and 1 high: one bar for
// each byte of the hash.
func (t Ticket) Bars() string {
	digest, _ := hex.DecodeString(t.TraceSHA256) // what is not hex has no bars
	var path strings.Builder
	for i, b := range digest {
		width := 1 + int(b)%3
		fmt.Fprintf(&path, "M%d 0h%dv1h-%[2]dz", 4*i+int(b>>4)%(4-width), width)
	}
	return path.String()
}
