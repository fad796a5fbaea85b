//go:build linux && !race

package confine

import "syscall"

// capData has the kernel refuse what the watchdog might see too late. It leaves
// room above limit for the runtime's own mappings.
func capData(limit uint64) error {
	var current syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &current); err != nil {
		return err
	}
	ceiling := min(2*limit+256<<20, current.Max)
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: ceiling, Max: ceiling})
}
