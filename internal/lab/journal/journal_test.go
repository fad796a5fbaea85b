package journal

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/sign"
)

func written(t *testing.T, events ...Event) []byte {
	t.Helper()
	folder := must.Get(files.LockFolder(t.TempDir(), PrivateDir, 0o700))
	t.Cleanup(func() { must.OK(t, folder.Unlock()) })
	writer := NewWriter(must.Get(folder.OpenLog(LogName, nil)), 0, Genesis)
	var writers sync.WaitGroup
	for _, event := range events {
		writers.Go(func() {
			if err := writer.Commit(event); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	_, _, err := writer.Close()
	log, readErr := os.ReadFile(folder.Path(LogName))
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	return log
}

func readAll(log []byte) (records []Record, torn []byte, err error) {
	reader := NewReader(bytes.NewReader(log))
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return records, reader.Torn(), nil
		} else if err != nil {
			return nil, nil, err
		}
		records = append(records, record)
	}
}

func TestRecordsWrittenAtOnceFormOneChainAndReadBack(t *testing.T) {
	half := 0.5
	turn := Turn{"seller-1", "r1.bid.seller-1", 1, "task"}
	want := map[string]Event{}
	var events []Event
	for _, event := range []Event{
		&AttemptStarted{Trial: "t", Attempt: 2, Previous: &Citation{Attempt: 1, TornBytes: 3}},
		&HTTPRequest{Exchange: 1, Content: Content{Headers: map[string]string{"A": "b"}, Body: "<a>\r\n\u2028"}},
		&HTTPResponse{Exchange: 1, Content: Content{Headers: map[string]string{}, BodyBase64: []byte{0xff}}},
		&CallFinished{Turn: turn, Text: "```json\n{}\n```"},
		&AnswerAccepted{Turn: turn, Value: jsontext.Value(`{"a":"<\n>","b":1e+21}`)},
		&AttemptFinished{Status: StatusCompleted, Measures: study.Values{"a": &half, "b": nil}},
	} {
		want[event.eventType()], events = event, append(events, event)
	}
	log := written(t, events...)
	records, torn, err := readAll(log)
	if err != nil || len(torn) > 0 || len(records) != len(events) {
		t.Fatalf("%d records, torn %q, %v", len(records), torn, err)
	}
	prev := Genesis
	for i, line := range bytes.Split(bytes.TrimSpace(log), []byte("\n")) {
		record := records[i]
		if record.Seq != i+1 || record.Prev != prev {
			t.Errorf("line %d has seq %d and prev %s", i+1, record.Seq, record.Prev)
		}
		if diff := cmp.Diff(want[record.Type()], record.Event); diff != "" {
			t.Error(diff)
		}
		if again, _ := record.Line(); !bytes.Equal(again, line) {
			t.Errorf("encoded again as %s, from %s", again, line)
		}
		prev = Hash(line)
	}
}

func TestALogCutAnywhereGivesItsWholeRecordsAndTheRestAsTorn(t *testing.T) {
	log := written(t, &MessageDropped{Text: "é"}, &MessageDropped{Text: "b"})
	for size := range len(log) + 1 {
		cut := log[:size]
		records, torn, err := readAll(cut)
		if err != nil || len(records) != bytes.Count(cut, []byte("\n")) || !bytes.Equal(torn, cut[bytes.LastIndexByte(cut, '\n')+1:]) {
			t.Fatalf("cut at %d: %d records, torn %q, %v", size, len(records), torn, err)
		}
	}
}

func TestADamagedLineIsNamed(t *testing.T) {
	good := string(written(t, &MessageDropped{}))
	for line, want := range map[string]string{
		"":                 "line 2: not a record",
		`{"type":"other"}`: `line 2: "other" is not a type`,
		`{"type":"task_state","role":"a","role":"b"}`: "line 2: not a record",
		`{"type":"task_state","role":1}`:              "line 2: not a task_state record",
		strings.Repeat("x", MaxLineBytes+1):           "line 2: the record is longer",
	} {
		if _, _, err := readAll([]byte(good + line + "\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", line, err, want)
		}
	}
}

func TestADocumentOfAnotherFormatIsRefused(t *testing.T) {
	for _, text := range []string{`{}`, `{"format":"a2apark-lab/9","trials":7}`} {
		if _, err := Unmarshal[Manifest]([]byte(text)); err == nil || !strings.Contains(err.Error(), "this program reads") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestACheckpointVerifiesOnlyUnderItsKey(t *testing.T) {
	key, _ := sign.NewKey("one")
	other, _ := sign.NewKey("two")
	file, err := Checkpoint{Kind: KindEnd, Seq: 7, Head: Genesis}.Sign(key)
	if err != nil {
		t.Fatal(err)
	}
	checkpoint, token, err := ParseCheckpoint(file)
	if err != nil || checkpoint.Seq != 7 || key.Public().Verify(token) != nil || other.Public().Verify(token) == nil {
		t.Errorf("got %+v, %v", checkpoint, err)
	}
}
