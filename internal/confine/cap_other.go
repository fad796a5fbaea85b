//go:build !linux || race

package confine

// capData leaves the limit to the watchdog: only Linux counts mappings against
// RLIMIT_DATA, and the race detector's shadow memory would exceed it.
func capData(uint64) error { return nil }
