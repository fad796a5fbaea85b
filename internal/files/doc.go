// Package files is how the program meets the file system: it reads the text
// that people hand in, writes what must survive a crash, and asks whether
// storage is mounted and has room. It knows no file format.
package files
