package result

import (
	"os"
	"path/filepath"
)

// PathFrom returns the way from a report's folder to a file, in the form that
// reports keep. No file gives "".
func PathFrom(folder, file string) string {
	if file == "" {
		return ""
	}
	// Without a working directory the paths stay relative, and still compare.
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
		file, _ = filepath.Abs(file)
	}
	if relative, err := filepath.Rel(folder, file); err == nil {
		file = relative
	}
	return filepath.ToSlash(file)
}

// SameFolder tells whether two paths lead to one folder that exists.
func SameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
