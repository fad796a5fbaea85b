package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/park"
)

func row(n int) park.LedgerRow {
	id := fmt.Sprintf("market-1798172519378-%032x", n)
	return park.LedgerRow{
		EventID: "completion:" + id, RunID: id, CompletedAt: "2026-12-25T04:21:59.381Z", RideID: "market", RideVersion: "1",
		CompletionStatus: "completed", ResultStatus: "failed", Environment: "development",
	}
}

// lines returns the text of a ledger that holds those rows.
func lines(numbers ...int) (text string) {
	for _, n := range numbers {
		line, _ := Line(row(n))
		text += string(line)
	}
	return text
}

func TestLineIsTheOriginalsByteForByte(t *testing.T) {
	const id = "market-1798172519378-00000000000000000000000000000001"
	want := `{"event_id":"completion:` + id + `","run_id":"` + id + `","completed_at":"2026-12-25T04:21:59.381Z","ride_id":"market",` +
		`"ride_version":"1","completion_status":"completed","result_status":"failed","environment":"development"}` + "\n"
	if got := lines(1); got != want {
		t.Errorf("got %s", got)
	}
}

func TestBadLineNamesItsDefectAndNoRun(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{`{`, `{"ip":"1",`, "not one of the ledger's eight"},
		{`{`, `{"ride_id":"other",`, "not one JSON object"},
		{`}`, `}{}`, "not one JSON object"},
		{`"1"`, `1`, "not one JSON object"},
		{`"development"`, `null`, "environment is missing"},
		{`development`, `a\u0000`, "control character"},
		{`development`, strings.Repeat("x", 300), "more than 256 bytes"},
		{`2026-12-25T`, `25/12/2026 `, "not a time"},
		{`completion:`, `completion:x`, "event_id"},
		{`"completed"`, `"begun"`, "completion_status"},
		{`failed`, `in_progress`, "result_status"},
	} {
		_, err := ParseLine([]byte(strings.Replace(lines(1), c.old, c.changed, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), row(1).RunID) {
			t.Errorf("%s: got %v, want %s", c.changed, err, c.want)
		}
	}
}

func scanAll(text []byte) (rows []park.LedgerRow, end End, err error) {
	end, err = Scan(bytes.NewReader(text), func(_ int, row park.LedgerRow) error {
		rows = append(rows, row)
		return nil
	})
	return rows, end, err
}

// Whatever Scan accepts must survive being mended and written again, as a File would.
func FuzzScan(f *testing.F) {
	for _, seed := range []string{lines(1, 2), lines(1)[:90], "\ufeff" + strings.ReplaceAll(lines(1, 2), "\n", "\r\n\n"), lines(1) + "\x00\x00", strings.TrimSpace(lines(3))} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		rows, end, err := scanAll(text)
		if _, defect := errors.AsType[*LineError](err); defect {
			return
		}
		if err != nil || end.Torn == (end.Whole == int64(len(text))) || bytes.Contains(text[end.Whole:], []byte("\n")) {
			t.Fatalf("the text ends as %+v: %v", end, err)
		}
		mended := slices.Clone(text[:end.Whole])
		if end.Open {
			mended = append(mended, '\n')
		}
		for _, row := range rows {
			line, err := Line(row)
			if err != nil {
				t.Fatal(err)
			}
			mended = append(mended, line...)
		}
		again, end, err := scanAll(mended)
		if err != nil || end.Torn || end.Open || !slices.Equal(again, slices.Concat(rows, rows)) {
			t.Fatalf("mended and continued, it reads as %v, %+v: %v", again, end, err)
		}
	})
}
