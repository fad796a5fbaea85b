//go:build linux || darwin || freebsd

package files

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// reserve is the room below which a disk counts as full, so that the writes in
// hand can still end well.
const reserve = 256 << 10

// Writable returns nil if the file can be written and its disk has room. It
// does not open the file: closing it again would drop this process's locks on it.
func Writable(path string) error {
	if err := unix.Access(path, unix.W_OK); err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, err)
	}
	var volume unix.Statfs_t
	// Some network file systems report no size at all.
	if unix.Statfs(path, &volume) == nil && volume.Blocks > 0 && float64(volume.Bavail)*float64(volume.Bsize) < reserve {
		return fmt.Errorf("the disk of %s is full", path)
	}
	return nil
}
