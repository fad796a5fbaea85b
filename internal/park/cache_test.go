package park

import (
	"strconv"
	"testing"

	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
)

func TestTheRunsLongestIdleLeaveMemoryFirst(t *testing.T) {
	s, err := run.Open(run.Record{}, ridetest.Vault(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	live := newCache(3 * s.Size())
	held := live.lock("held")
	for i := range 100 {
		for _, runID := range []string{"busy", strconv.Itoa(i)} {
			slot := live.lock(runID)
			slot.recorder = s
			live.unlock(slot)
		}
		live.unlock(live.lock("unknown " + strconv.Itoa(i)))
	}
	if len(live.slots) != 4 || live.slots["held"] != held || live.slots["busy"] == nil || live.slots["98"] == nil || live.size != 3*s.Size() {
		t.Errorf("%d bytes in %v", live.size, live.slots)
	}
}
