package park

import (
	"strconv"
	"testing"

	"github.com/a2apark/a2apark/internal/ride/ridetest"
)

func TestTheRunsLongestIdleLeaveMemoryFirst(t *testing.T) {
	s, err := newSession(RunRecord{}, ridetest.Vault(t))
	if err != nil {
		t.Fatal(err)
	}
	live := newSessions(3 * s.size())
	held := live.hold("held")
	for i := range 100 {
		for _, runID := range []string{"busy", strconv.Itoa(i)} {
			slot := live.hold(runID)
			slot.session = s
			live.release(slot)
		}
		live.release(live.hold("unknown " + strconv.Itoa(i)))
	}
	if len(live.slots) != 4 || live.slots["held"] != held || live.slots["busy"] == nil || live.slots["98"] == nil || live.size != 3*s.size() {
		t.Errorf("%d bytes in %v", live.size, live.slots)
	}
}
