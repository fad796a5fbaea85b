//go:build unix && !linux

package agent

// tether does nothing: only Linux can have a pipe send SIGKILL.
func tether(int) (release func()) { return func() {} }
