package server

import (
	"os"
	"runtime/debug"
)

// headroom is how much garbage may gather between collections, beyond the usual
// share of the live heap. That heap is a few megabytes, so a busy park would
// otherwise collect a hundred times a second.
const headroom = 40 << 20

// PaceCollector is for a process that does nothing but serve. It gives back what
// starting took, and then allows the headroom for as long as the result is kept
// alive. The result is never touched, so it takes no memory. An operator who
// sets GOGC or GOMEMLIMIT gets Go's own pacing.
func PaceCollector() (ballast []byte) {
	debug.FreeOSMemory()
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, headroom)
}
