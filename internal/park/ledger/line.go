// Package ledger owns the completion ledger as a file: the form of a line, and a
// File that follows the store's table. The store is the truth; the package
// decides nothing about which runs count.
package ledger

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
)

const (
	// FileName is the ledger's usual name, and its name in an export.
	FileName = "completions.jsonl"

	maxFieldBytes = 256
	maxLineBytes  = 16 << 10
	byteOrderMark = "\ufeff"
	// opening is how every line that a park writes begins.
	opening = `{"event_id":"completion:`
)

// Line returns a row as the file holds it, with its newline.
func Line(row park.LedgerRow) ([]byte, error) {
	text, err := json.Marshal(&row)
	return append(text, '\n'), err
}

// ParseLine reads one line. Its error quotes no value, since a run id is a capability.
func ParseLine(line []byte) (park.LedgerRow, error) {
	var row park.LedgerRow
	switch err := json.Unmarshal(bytes.TrimPrefix(line, []byte(byteOrderMark)), &row, json.RejectUnknownMembers(true)); {
	case errors.Is(err, json.ErrUnknownName):
		return row, errors.New("it has a field that is not one of the ledger's eight")
	case err != nil:
		return row, errors.New("it is not one JSON object of strings, in UTF-8")
	}
	for _, field := range [][2]string{
		{"event_id", row.EventID}, {"run_id", row.RunID}, {"completed_at", row.CompletedAt}, {"ride_id", row.RideID},
		{"ride_version", row.RideVersion}, {"completion_status", row.CompletionStatus},
		{"result_status", string(row.ResultStatus)}, {"environment", row.Environment},
	} {
		if name, value := field[0], field[1]; value == "" {
			return row, fmt.Errorf("its %s is missing", name)
		} else if len(value) > maxFieldBytes || strings.ContainsFunc(value, unicode.IsControl) {
			return row, fmt.Errorf("its %s has a control character, or more than %d bytes", name, maxFieldBytes)
		}
	}
	switch _, err := time.Parse(time.RFC3339, row.CompletedAt); {
	case err != nil:
		return row, errors.New("its completed_at is not a time such as 2026-01-31T12:00:00.000Z")
	case row.EventID != "completion:"+row.RunID:
		return row, errors.New(`its event_id is not "completion:" and its run_id`)
	case row.CompletionStatus != "completed":
		return row, errors.New(`its completion_status is not "completed"`)
	case !slices.Contains([]ride.Outcome{ride.OutcomePassed, ride.OutcomeFailed}, row.ResultStatus):
		return row, errors.New(`its result_status is neither "passed" nor "failed"`)
	}
	return row, nil
}

// An End is how a ledger's text ends.
type End struct {
	// Whole counts the bytes up to a torn last line, or all of them.
	Whole int64
	// Torn says that a crash cut the last line short.
	Torn bool
	// Open says that the last line is whole but for its newline.
	Open bool
}

// A LineError is a defect in one line.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

// Scan calls visit on each row of a ledger's text, with the number of its line.
// Blank lines are passed over.
func Scan(text io.Reader, visit func(line int, row park.LedgerRow) error) (end End, err error) {
	lines := bufio.NewReaderSize(text, maxLineBytes)
	for number := 1; ; number++ {
		line, err := lines.ReadSlice('\n')
		last := errors.Is(err, io.EOF)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			end.Torn = torn(line) && onlyZeros(lines)
			if end.Torn {
				return end, nil
			}
			return end, &LineError{number, fmt.Errorf("it is longer than %d bytes", maxLineBytes)}
		case err != nil && !last:
			return end, err
		}
		if len(bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))) > 0 {
			row, err := ParseLine(line)
			end.Torn = err != nil && last && torn(line)
			if end.Torn {
				return end, nil
			}
			if err != nil {
				return end, &LineError{number, err}
			}
			if err := visit(number, row); err != nil {
				return end, err
			}
		}
		end.Whole += int64(len(line))
		if last {
			end.Open = len(line) > 0
			return end, nil
		}
	}
}

// torn tells the start of a park's line from text that a person put there. After
// a power cut, a file can have its new length and zeros where the text should be.
func torn(line []byte) bool {
	text := strings.TrimRight(string(line), "\x00")
	return strings.HasPrefix(opening, text) || strings.HasPrefix(text, opening) && !bytes.HasSuffix(bytes.TrimSpace(line), []byte("}"))
}

func onlyZeros(rest io.ByteReader) bool {
	for {
		if b, err := rest.ReadByte(); err != nil || b != 0 {
			return errors.Is(err, io.EOF)
		}
	}
}
