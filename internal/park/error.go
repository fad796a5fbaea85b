package park

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/script"
)

// A Code tells a program why a request was refused.
type Code string

// The codes. A request that is refused has changed nothing, except that after
// CodeUnavailable a step may have been stored: a retry key settles that.
const (
	CodeBadRequest  Code = "BAD_REQUEST"
	CodeBadToken    Code = "BAD_TOKEN"
	CodeTooLarge    Code = "TOO_LARGE"
	CodeUnknownRide Code = "UNKNOWN_RIDE"
	CodeUnknownRun  Code = "UNKNOWN_RUN"
	CodeUnknownTour Code = "UNKNOWN_TOUR"
	CodeNotFound    Code = "NOT_FOUND"
	CodeFinished    Code = "RUN_FINISHED"
	CodeInProgress  Code = "RUN_IN_PROGRESS"
	CodeMovedOn     Code = "RUN_MOVED_ON"
	CodeRideFault   Code = "RIDE_FAULT"
	CodeRiderFailed Code = "ADAPTER_ERROR"
	CodeUnavailable Code = "STORAGE_UNAVAILABLE"
	CodeInternal    Code = "INTERNAL"
)

// An Error is a refusal, in words that may be shown to any visitor.
type Error struct {
	Code    Code
	Message string
	cause   error
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// Errorf makes an Error, which wraps what its format does.
func Errorf(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), cause: err}
}

// AsError returns the Error in err, or else one that gives nothing of err away.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Code: CodeInternal, Message: "the park failed to answer; the fault is ours", cause: err}
}

func unknownRun(runID string) error {
	if runID == "" {
		return Errorf(CodeBadRequest, `"runId" is missing; starting a ride returns it`)
	}
	return Errorf(CodeUnknownRun, "there is no run %.100q; check the id that the start returned, or start a new ride", runID)
}

func finished(ending *run.Ending) error {
	return Errorf(CodeFinished, "the run has finished, %s with a score of %d, and takes no more actions; read its result or start a new ride",
		ending.Verdict, ending.Rating.Score)
}

// storageUnavailable leaves out the store's own words, which can name paths and hosts.
func storageUnavailable(err error) error {
	return &Error{Code: CodeUnavailable, Message: "the park's storage is unavailable; try again shortly, with the same retry key if you gave one", cause: err}
}

// rideFault tells a visitor of a mistake in a ride's own code, and nothing of any other error.
func rideFault(err error) error {
	fault, ok := errors.AsType[*script.Fault](err)
	if !ok {
		return AsError(err)
	}
	shown := *fault
	shown.File = filepath.Base(fault.File)
	return &Error{Code: CodeRideFault, Message: "the ride itself has a fault, and no step was used: " + shown.Error(), cause: err}
}

// unavailable logs and reports a failure of the store. A refusal that the store
// has worded for visitors stands as it is.
func (p *Park) unavailable(err error) error {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused
	}
	if !errors.Is(err, context.Canceled) {
		p.log.Error("storage failed", "cause", err)
	}
	return storageUnavailable(err)
}

// faulted logs and reports an error of playing a ride.
func (p *Park) faulted(err error) error {
	fault, ok := errors.AsType[*script.Fault](err)
	if !ok {
		return p.broken(err)
	}
	// The message can quote an agent's text, which stays out of the log.
	p.log.Error("a ride failed", "file", fault.File, "line", fault.Line)
	return rideFault(err)
}

// broken reports what only a bug or a damaged store can cause.
func (p *Park) broken(err error) error {
	p.log.Error("the park failed", "cause", err)
	return AsError(err)
}
