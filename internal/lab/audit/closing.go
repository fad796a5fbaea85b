package audit

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// An ending is the last whole record of an attempt.
type ending struct {
	Trial   string `json:"trial"`
	Attempt int    `json:"attempt"`
	Seq     int    `json:"seq"`
	Head    string `json:"head"`

	stamped time.Time
}

// checkClosings tells a removed attempt from one that never started.
func (a *auditor) checkClosings() {
	at, head := a.in("closings/001.jws"), a.Result.Manifest
	var listed map[attemptID]bool
	var last time.Time
	for number := 1; ; number++ {
		stem := fmt.Sprintf("closings/%03d", number)
		if !a.folder.Has(stem + ".jws") {
			break
		}
		closing := &checkpoint{Kind: "closing", Seq: number, Head: head}
		stamped := a.checkCheckpoint(stem, closing)
		at, listed = a.in(stem+".jws"), map[attemptID]bool{}
		at.inOrder(last, stamped, "the closing before")
		for _, claimed := range closing.Attempts {
			id := attemptID{claimed.Trial, claimed.Attempt}
			found, there := a.endings[id]
			listed[id] = true
			at.expect("signature.closings", there && found.Seq == claimed.Seq && found.Head == claimed.Head,
				"it lists attempt %d at %.120q with %d records; that log is gone or ends otherwise", id.number, id.trial, claimed.Seq)
			at.inOrder(found.stamped, stamped, "the end of an attempt that it lists")
		}
		head, _ = a.folder.Digest(at.file) // one that cannot be read has failed above
		last = stamped
		a.Result.Times.Closings = append(a.Result.Times.Closings, ClosingTimes{head, closing.At, stamped})
	}
	if !at.expect("signature.closings", listed != nil, "the run has no closing; if it was killed, 'a2apark lab resume' writes one") {
		return
	}
	for _, id := range slices.SortedFunc(maps.Keys(a.endings), attemptID.compare) {
		at.expect("signature.closings", listed[id], "the last closing does not list attempt %d at %s; if the run was killed, 'a2apark lab resume' writes a new one", id.number, id.trial)
	}
}
