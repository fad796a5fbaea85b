package main

import "errors"

const (
	exitGood       = 0
	exitFailed     = 1
	exitUsage      = 2
	exitUnfinished = 3
)

const exitCodesHelp = `Exit codes:
  0  good
  1  a gate, check, audit or verification failed
  2  bad usage or input
  3  could not finish`

// An exitError chooses the exit code. Any other error is bad usage or input.
type exitError struct {
	code int
	error
}

func (e exitError) Unwrap() error { return e.error }

// failed marks err as the verdict of a gate, check, audit or verification.
func failed(err error) error { return withCode(exitFailed, err) }

// unfinished marks err as the reason why good input led to no verdict.
func unfinished(err error) error { return withCode(exitUnfinished, err) }

func withCode(code int, err error) error {
	if err == nil {
		return nil
	}
	return exitError{code, err}
}

func exitCode(err error) int {
	if err == nil {
		return exitGood
	}
	if chosen, ok := errors.AsType[exitError](err); ok {
		return chosen.code
	}
	return exitUsage
}
