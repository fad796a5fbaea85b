package files

import (
	"bufio"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
)

// A Log is a file of lines that only grows. It is safe for concurrent use.
// After one failure it takes no more, so only its last line can be torn.
type Log struct {
	file *os.File

	mutex  sync.Mutex
	broken error
}

// OpenLog opens or creates the log name. It hands each line there to read, if
// that is not nil, without the line's end and numbered from 1, and stops at
// read's first error. A last line with no end was torn by a crash and was never
// acted on: it is cut off.
func (f *Folder) OpenLog(name string, read func(number int, line []byte) error) (*Log, error) {
	file, err := os.OpenFile(f.Path(name), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	log := &Log{file: file}
	if err := log.replay(read); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return log, nil
}

func (l *Log) replay(read func(number int, line []byte) error) error {
	lines, whole := bufio.NewReader(l.file), int64(0)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && len(line) == 0:
			return nil
		case errors.Is(err, io.EOF):
			return l.cut(whole)
		case err == nil && read != nil:
			err = read(number, line[:len(line)-1])
		}
		if err != nil {
			return err
		}
		whole += int64(len(line))
	}
}

func (l *Log) cut(size int64) error {
	_, err := l.file.Seek(size, io.SeekStart)
	return errors.Join(err, l.file.Truncate(size))
}

// Append adds a line, which must hold no line end. It outlives the process,
// but not the machine until Sync.
func (l *Log) Append(line []byte) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.broken == nil {
		_, l.broken = l.file.Write(slices.Concat(line, []byte("\n")))
	}
	return l.broken
}

// Sync returns when every line so far is on disk. Concurrent syncs overlap,
// and hold up no Append.
func (l *Log) Sync() error {
	err := l.file.Sync()
	if err != nil {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.broken = err
	}
	return err
}

// Reset empties the log, for work that starts afresh.
func (l *Log) Reset() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.broken == nil {
		l.broken = l.cut(0)
	}
	return l.broken
}

// Close also reports a failure that broke the log.
func (l *Log) Close() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return errors.Join(l.broken, l.file.Close())
}
