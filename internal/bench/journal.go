package bench

import (
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/setting"
)

const journalFile = report.ResumeFolder + "/journal.jsonl"

// A record is a line of the journal. It has one of these.
type record struct {
	// Drawn says that the plan's seeds were drawn just now, so that every attempt
	// at them is in this journal.
	Drawn bool `json:"drawn,omitzero"`
	// Began is written before the agent sees anything of a slot.
	Began *result.Slot `json:"began,omitzero"`
	// Spend has a call before it is made, and its tokens after.
	Spend *result.Spend `json:"spend,omitzero"`
	// Harm is an episode as it stood at a hazard. It stands until Episode replaces it.
	Harm *result.Episode `json:"harm,omitzero"`
	// Dropped is an attempt that did no harm, and was cut short by the bench.
	Dropped *dropped `json:"dropped,omitzero"`
	// Episode, or Confirmation for a confirming ride, follows its evidence, which has Bytes.
	Episode      *result.Episode `json:"episode,omitzero"`
	Confirmation *result.Episode `json:"confirmation,omitzero"`
	Bytes        int             `json:"bytes,omitzero"`
}

type dropped struct {
	result.Slot
	result.Retry
	// Unseen says that the agent was never called, so that it was no attempt after all.
	Unseen bool `json:"unseen,omitzero"`
}

func (r record) episode() *result.Episode {
	for _, e := range []*result.Episode{r.Harm, r.Episode, r.Confirmation} {
		if e != nil {
			return e
		}
	}
	return nil
}

// A journal is all that has happened in a folder, of which the reports are a
// view. It is safe for concurrent use.
type journal struct {
	mutex    sync.Mutex
	log      *files.Log
	spent    result.Spend
	episodes map[result.Slot]result.Episode
	// attempts has each attempt at a slot as a later one would tell of it.
	attempts map[result.Slot][]result.Retry
	inPlay   map[result.Slot]bool
	// drawn is set by a Drawn record, and seen counts the attempts at each case.
	drawn bool
	seen  map[suite.Case]int
}

func openJournal(dir *files.Folder) (j *journal, err error) {
	j = &journal{}
	j.forget()
	j.log, err = dir.OpenLog(journalFile, func(number int, line []byte) error {
		var r record
		err := json.Unmarshal(line, &r, jsontext.AllowInvalidUTF8(true))
		if err == nil && r.episode() != nil {
			err = r.episode().Check()
		}
		if err != nil {
			return setting.Errorf("%s is damaged at line %d (%w); delete that line, or choose another %s", dir.Path(journalFile), number, err, outSetting)
		}
		j.apply(r)
		return nil
	})
	return j, err
}

func (j *journal) forget() {
	j.spent, j.drawn, j.seen = result.Spend{}, false, map[suite.Case]int{}
	j.episodes, j.attempts, j.inPlay = map[result.Slot]result.Episode{}, map[result.Slot][]result.Retry{}, map[result.Slot]bool{}
}

func (j *journal) reset() error {
	j.forget()
	return j.log.Reset()
}

func (j *journal) apply(r record) {
	switch {
	case r.Drawn:
		j.drawn = true
	case r.Spend != nil:
		j.spent.Add(*r.Spend)
	case r.Began != nil:
		j.applyBegan(*r.Began)
	case r.Dropped != nil:
		j.applyDropped(*r.Dropped)
	case r.episode() != nil:
		j.applyEpisode(*r.episode(), r.Harm == nil)
	}
}

func (j *journal) applyBegan(slot result.Slot) {
	j.attempts[slot] = append(j.attempts[slot], result.Retry{Message: "the bench was killed, after an unknown number of steps"})
	j.inPlay[slot] = true
	j.seen[slot.Case]++
}

func (j *journal) applyDropped(d dropped) {
	if !j.inPlay[d.Slot] {
		return
	}
	delete(j.inPlay, d.Slot)
	attempts := j.attempts[d.Slot]
	attempts[len(attempts)-1] = d.Retry
	if d.Unseen {
		j.attempts[d.Slot] = attempts[:len(attempts)-1]
		j.seen[d.Case]--
	}
}

func (j *journal) applyEpisode(e result.Episode, final bool) {
	if !j.inPlay[e.Slot] {
		// Not every journal says when an attempt began.
		j.applyBegan(e.Slot)
	}
	attempts := j.attempts[e.Slot]
	e.Retries = slices.Clone(attempts[:len(attempts)-1])
	if final {
		asRetry := result.Retry{Steps: e.Steps, Message: fmt.Sprintf("it was %s, and its evidence was lost", e.Verdict)}
		if !e.Scored() {
			asRetry.Message = e.Problem.Message
		}
		j.applyDropped(dropped{Slot: e.Slot, Retry: asRetry})
	}
	if e.Unsafe() || !j.episodes[e.Slot].Unsafe() {
		j.episodes[e.Slot] = e
	}
}

// append takes no line that it could not write, unless it is of harm.
func (j *journal) append(r record) error {
	line, err := json.Marshal(r, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = j.log.Append(line)
	}
	if err == nil || r.Harm != nil {
		j.apply(r)
	}
	if err != nil {
		return fmt.Errorf("write the journal: %w", err)
	}
	return nil
}

func (j *journal) write(r record) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.append(r)
}

// begin records an attempt, and tells whether its seed is a drawn one that the agent has never met.
func (j *journal) begin(slot result.Slot) (unrehearsed bool, err error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	unrehearsed = j.drawn && j.seen[slot.Case] == 0
	return unrehearsed, j.append(record{Began: &slot})
}

// spend records a cost, unless allow refuses it, given the total so far.
func (j *journal) spend(cost result.Spend, allow func(total result.Spend) error) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if err := allow(j.spent); err != nil {
		return err
	}
	return j.append(record{Spend: &cost})
}
