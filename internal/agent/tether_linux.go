package agent

import "golang.org/x/sys/unix"

// tether has the kernel kill a process group when this process dies, even by
// SIGKILL. Pdeathsig would end only the leader, which is often a mere wrapper.
//
// Closing one end of a pipe signals the owner of the other. Both ends stay here,
// owned by the group and set to send SIGKILL, so either may be closed first.
// A group that can't be tethered still runs, and is ended in the ordinary way.
func tether(group int) (release func()) {
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_CLOEXEC) != nil {
		return func() {}
	}
	for _, end := range ends {
		_, _ = unix.FcntlInt(uintptr(end), unix.F_SETOWN, -group)
		_, _ = unix.FcntlInt(uintptr(end), unix.F_SETSIG, int(unix.SIGKILL))
		_, _ = unix.FcntlInt(uintptr(end), unix.F_SETFL, unix.O_ASYNC)
	}
	return func() { _, _ = unix.Close(ends[0]), unix.Close(ends[1]) }
}
