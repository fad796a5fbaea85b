package door

import (
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/a2apark/a2apark/internal/park"
)

// Contain returns what work does, or an internal error if it panics. The SDKs
// call a door on goroutines of their own, where a panic would end the process.
func Contain[T any](log *slog.Logger, work func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
			err = park.AsError(fmt.Errorf("panic: %v", cause))
		}
	}()
	return work()
}
