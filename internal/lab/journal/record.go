package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
)

// MaxLineBytes is the size of the longest record, without its newline.
const MaxLineBytes = 16 << 20

// Genesis is the Prev of a log's first record.
const Genesis = "0000000000000000000000000000000000000000000000000000000000000000"

var errLongLine = fmt.Errorf("the record is longer than the limit of %d MiB", MaxLineBytes>>20)

// A Record is one line of a log.
type Record struct {
	Seq   int
	Prev  string
	At    time.Time
	Event Event
	// Hash is that of the line that the record was read from.
	Hash string
}

type header struct {
	Seq  int       `json:"seq"`
	Prev string    `json:"prev"`
	At   time.Time `json:"at"`
	Type string    `json:"type"`
}

// Type returns the name that the record's event has in a log.
func (r Record) Type() string { return r.Event.eventType() }

// Line returns the record as a log holds it, without the newline.
func (r Record) Line() ([]byte, error) {
	body, err := json.Marshal(r.Event, writing)
	if err != nil {
		return nil, err
	}
	return r.lineWith(body)
}

func (r Record) lineWith(body []byte) ([]byte, error) {
	line, err := json.Marshal(header{r.Seq, r.Prev, r.At, r.Type()})
	if err != nil {
		return nil, err
	}
	if len(line)+len(body)-1 > MaxLineBytes {
		return nil, errLongLine
	}
	line[len(line)-1] = ','
	return append(line, body[1:]...), nil
}

// ParseLine reads one record. It keeps no reference to line.
func ParseLine(line []byte) (Record, error) {
	var head header
	if err := json.Unmarshal(line, &head); err != nil {
		return Record{}, fmt.Errorf("not a record: %w", err)
	}
	event := newEvent(head.Type)
	if event == nil {
		return Record{}, fmt.Errorf("%.40q is not a type of record", head.Type)
	}
	if err := json.Unmarshal(line, event); err != nil {
		return Record{}, fmt.Errorf("not a %s record: %w", head.Type, err)
	}
	return Record{head.Seq, head.Prev, head.At, event, Hash(line)}, nil
}

// A Reader reads a log in bounded memory. It leaves Seq and Prev for its caller to check.
type Reader struct {
	lines *bufio.Scanner
	count int
	torn  []byte
}

// NewReader returns a Reader of log.
func NewReader(log io.Reader) *Reader {
	r := &Reader{lines: bufio.NewScanner(log)}
	r.lines.Buffer(make([]byte, 64<<10), MaxLineBytes+1)
	// bufio.ScanLines would drop a CR, and so change a hash.
	r.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n'); end >= 0 {
			return end + 1, data[:end], nil
		}
		if atEOF {
			r.torn = data
		}
		return 0, nil, nil
	})
	return r
}

// Next returns the next record, or io.EOF after the last whole one. Any other
// error names its line.
func (r *Reader) Next() (Record, error) {
	r.count++
	if r.lines.Scan() {
		record, err := ParseLine(r.lines.Bytes())
		if err != nil {
			return Record{}, fmt.Errorf("line %d: %w", r.count, err)
		}
		return record, nil
	}
	err := r.lines.Err()
	if err == nil {
		return Record{}, io.EOF
	}
	if errors.Is(err, bufio.ErrTooLong) {
		err = errLongLine
	}
	return Record{}, fmt.Errorf("line %d: %w", r.count, err)
}

// Torn returns the bytes after the last newline, once Next has given io.EOF.
func (r *Reader) Torn() []byte { return r.torn }
