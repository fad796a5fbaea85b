// Package files is how the program meets the file system. It reads the text
// that people hand in, and asks whether storage is mounted and has room. What
// must survive a crash is written in one of two ways: a Draft appears whole or
// not at all, and a Log only grows. A Folder keeps other processes away from both.
//
// It knows no file format.
package files
