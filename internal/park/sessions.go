package park

import (
	"container/list"
	"sync"
)

// sessionBudget bounds the memory that runs in play may hold: some 12,000 of
// the shortest ride, or 1,700 of the longest. One that falls out costs a read
// and a replay at its next step.
const sessionBudget = 128 << 20

// sessions holds the runs most recently played. It also lines up the acts on
// one run, which spares the store conflicts; the store would settle them anyway.
type sessions struct {
	mutex  sync.Mutex
	slots  map[string]*slot
	idle   list.List // of *slot, the longest idle first
	size   int       // of the idle slots
	budget int
}

// A slot's session belongs to whoever holds the slot. It may be nil or stale.
type slot struct {
	session *session

	turn    sync.Mutex
	runID   string
	holders int // counting those that wait
	place   *list.Element
	size    int
}

func newSessions(budget int) *sessions { return &sessions{slots: map[string]*slot{}, budget: budget} }

func (c *sessions) hold(runID string) *slot {
	c.mutex.Lock()
	s := c.slots[runID]
	if s == nil {
		s = &slot{runID: runID}
		c.slots[runID] = s
	} else if s.holders == 0 {
		c.wake(s)
	}
	s.holders++
	c.mutex.Unlock()
	s.turn.Lock()
	return s
}

func (c *sessions) wake(s *slot) {
	c.idle.Remove(s.place)
	c.size -= s.size
}

func (c *sessions) release(s *slot) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	defer s.turn.Unlock()
	if s.holders--; s.holders > 0 {
		return
	}
	if s.session == nil || s.session.ending != nil {
		delete(c.slots, s.runID)
		return
	}
	s.place, s.size = c.idle.PushBack(s), s.session.size()
	for c.size += s.size; c.size > c.budget; {
		oldest := c.idle.Front().Value.(*slot)
		c.wake(oldest)
		delete(c.slots, oldest.runID)
	}
}
