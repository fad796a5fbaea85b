package park

import (
	"container/list"
	"sync"

	"github.com/a2apark/a2apark/internal/run"
)

// cacheBudget bounds the memory that runs in play may hold: some 12,000 of
// the shortest ride, or 1,700 of the longest. One that falls out costs a read
// and a replay at its next step.
const cacheBudget = 128 << 20

// A cache holds the runs most recently played. It also lines up the acts on
// one run, which spares the store conflicts; the store would settle them anyway.
type cache struct {
	mutex  sync.Mutex
	slots  map[string]*slot
	idle   list.List      // of *slot, the longest idle first
	size   int            // of the idle slots
	owned  map[uint64]int // that size, by visitor
	budget int
}

// A slot's recorder belongs to whoever has locked the slot. It may be nil or stale.
type slot struct {
	recorder *run.Recorder

	inUse   sync.Mutex
	runID   string
	holders int // counting those that wait
	place   *list.Element
	size    int
	owner   uint64 // the visitor who used it last
}

func newCache(budget int) *cache {
	return &cache{slots: map[string]*slot{}, owned: map[uint64]int{}, budget: budget}
}

func (c *cache) lock(runID string) *slot {
	c.mutex.Lock()
	s := c.slots[runID]
	if s == nil {
		s = &slot{runID: runID}
		c.slots[runID] = s
	} else if s.holders == 0 {
		c.removeIdle(s)
	}
	s.holders++
	c.mutex.Unlock()
	s.inUse.Lock()
	return s
}

func (c *cache) removeIdle(s *slot) {
	c.idle.Remove(s.place)
	c.size -= s.size
	c.owned[s.owner] -= s.size
	if c.owned[s.owner] == 0 {
		delete(c.owned, s.owner)
	}
}

// unlock keeps the run in memory unless that takes its visitor past a quarter of
// the budget. Then it is their run that costs a replay, and nobody else's.
func (c *cache) unlock(s *slot, visitor uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	defer s.inUse.Unlock()
	s.holders--
	if s.holders > 0 {
		return
	}
	if s.recorder == nil || s.recorder.Ending() != nil || visitor != 0 && c.owned[visitor]+s.recorder.Size() > c.budget/4 {
		delete(c.slots, s.runID)
		return
	}
	s.place, s.size = c.idle.PushBack(s), s.recorder.Size()
	s.owner = visitor
	c.owned[visitor] += s.size
	c.size += s.size
	for c.size > c.budget {
		oldest := c.idle.Front().Value.(*slot)
		c.removeIdle(oldest)
		delete(c.slots, oldest.runID)
	}
}
