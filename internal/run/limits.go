package run

import (
	"fmt"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
)

// What is signed must be verifiable, and engine 1's own limits allow a token and
// a file of any size. So a run has limits of its own, which leave room for all
// else in a token (see scorecard.MaxTokenBytes) and in a file.
const (
	// MaxFileBytes is the size of the largest run file.
	MaxFileBytes = 128 << 20

	maxTraceBytes      = 100 << 20
	maxSignedTextBytes = 100 << 10
)

// CheckSignable refuses a ride whose texts would not fit in a scorecard.
func CheckSignable(rules *ride.Ride) error {
	size := len(rules.Version) + len(rules.Title) + len(rules.Kind) + len(rules.Summary) + len(rules.Mission)
	for _, rule := range rules.Rules {
		size += len(rule.ID) + len(rule.Label) + len(rule.Detail)
	}
	longest := 0
	for _, variant := range rules.Variants {
		longest = max(longest, len(variant.Name))
	}
	if size+longest <= maxSignedTextBytes {
		return nil
	}
	return &script.Fault{File: rules.File, Message: fmt.Sprintf(
		"its listing, mission and rules have %d KB of text, and a scorecard has room for %d KB; move long text into the observation",
		(size+longest)>>10, maxSignedTextBytes>>10)}
}

// takeBackIfTooLarge undoes the latest step if no file could hold it.
func (r *Recorder) takeBackIfTooLarge() error {
	if r.traceBytes <= maxTraceBytes {
		return nil
	}
	earlier, err := r.At(len(r.record.Entries) - 1)
	if err != nil {
		return err
	}
	earlier.OnStep, earlier.TranscriptSHA256, earlier.EnforcesWipes = r.OnStep, r.TranscriptSHA256, r.EnforcesWipes
	*r = *earlier
	return &script.Fault{File: r.ride.File, Message: fmt.Sprintf(
		"the trace, which holds the state and the observation at every step, would pass the limit of %d MB; keep less in them, or write the ride for engine 2",
		maxTraceBytes>>20)}
}
