//go:build !(linux || darwin || freebsd)

package files

// Writable cannot tell on this system, where only a write shows it.
func Writable(string) error { return nil }
