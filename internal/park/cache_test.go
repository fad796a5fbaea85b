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
			live.unlock(slot, 0)
		}
		live.unlock(live.lock("unknown "+strconv.Itoa(i)), 0)
	}
	if len(live.slots) != 4 || live.slots["held"] != held || live.slots["busy"] == nil || live.slots["98"] == nil || live.size != 3*s.Size() {
		t.Errorf("%d bytes in %v", live.size, live.slots)
	}
}

func TestOneVisitorsRunsPushNoOthersOutOfMemory(t *testing.T) {
	recorder, err := run.Open(run.Record{}, ridetest.Vault(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	live := newCache(8 * recorder.Size())
	for i := range 100 {
		slot := live.lock(strconv.Itoa(i))
		slot.recorder = recorder
		live.unlock(slot, min(uint64(i)+1, 2))
	}
	if len(live.slots) != 3 || live.slots["0"] == nil {
		t.Errorf("in memory: %v", live.slots)
	}
}
