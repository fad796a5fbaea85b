package files

import (
	"fmt"
	"os"
	"strings"
)

// Mounted returns nil if a file system is mounted at dir itself. It reads
// Linux's own table, since a bind mount cannot be told by its device.
func Mounted(dir string) error {
	table, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil {
		return fmt.Errorf("cannot tell whether %s is a mount: %w", dir, err)
	}
	point := strings.NewReplacer(`\`, `\134`, " ", `\040`, "\t", `\011`, "\n", `\012`).Replace(resolve(dir))
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(line, " "); len(fields) > 4 && fields[4] == point {
			return nil
		}
	}
	return fmt.Errorf("no disk is mounted at %s", dir)
}
