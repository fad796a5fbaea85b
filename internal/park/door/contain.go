package door

import (
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/a2apark/a2apark/internal/park"
)

// Contain returns what work does, or an internal error if it panics, which the
// door can send in its protocol's form. On stdio and in gRPC nothing else would
// keep a panic from ending the process.
func Contain[T any](log *slog.Logger, work func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
			err = park.AsError(fmt.Errorf("panic: %v", cause))
		}
	}()
	return work()
}
