package agent

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// startGroup starts command in a job object, which its children inherit.
func startGroup(command *exec.Cmd) (kill func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	// A child that can't join the job, as one that has already exited, is
	// still ended by itself below.
	_ = command.Process.WithHandle(func(handle uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	return func() {
		_ = windows.TerminateJobObject(job, 1)
		_ = windows.CloseHandle(job)
		_ = command.Process.Kill()
	}, nil
}
