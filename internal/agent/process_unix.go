//go:build unix

package agent

import (
	"os/exec"
	"syscall"
)

// startGroup starts command as the leader of a new process group.
func startGroup(command *exec.Cmd) (kill func(), err error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	group := command.Process.Pid
	release := tether(group)
	return func() {
		// The only failure is a group that is already gone.
		_ = syscall.Kill(-group, syscall.SIGKILL)
		release()
	}, nil
}
