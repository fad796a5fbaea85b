package reading

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/a2apark/a2apark/internal/must"
)

// A sample is a line of testdata/N.jsonl. No flag writes those files: the
// release that first had version N gave each Want.
type sample struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Raw  string `json:"raw"`
	// Bytes stands in for Raw where that is not UTF-8.
	Bytes []byte `json:"bytes"`
	Want  Facts  `json:"want"`
}

func samples(t *testing.T, version int) (all []sample) {
	text, err := os.ReadFile(fmt.Sprintf("testdata/%d.jsonl", version))
	must.OK(t, err)
	for line := range bytes.Lines(text) {
		var s sample
		must.OK(t, json.Unmarshal(line, &s, json.RejectUnknownMembers(true)))
		s.Bytes = append(s.Bytes, s.Raw...)
		all = append(all, s)
	}
	return all
}

func TestEveryVersionReadsItsSamplesAsItWasReleased(t *testing.T) {
	for version := 1; version <= Current; version++ {
		for _, s := range samples(t, version) {
			got, err := Read(version, s.Kind, s.Bytes)
			must.OK(t, err)
			if diff := cmp.Diff(s.Want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("version %d reads %s, %s otherwise, so stored folders would fail their audit; see the package comment\n%s", version, s.Kind, s.Name, diff)
			}
		}
	}
}

func TestAVersionKeepsTheSamplesOfTheOneBefore(t *testing.T) {
	for version := 2; version <= Current; version++ {
		kept := map[string]bool{}
		for _, s := range samples(t, version) {
			kept[s.Kind+string(s.Bytes)] = true
		}
		for _, s := range samples(t, version-1) {
			if !kept[s.Kind+string(s.Bytes)] {
				t.Errorf("version %d lacks the sample %s, %s", version, s.Kind, s.Name)
			}
		}
	}
}

func TestALaterVersionIsNotGuessedAt(t *testing.T) {
	if _, err := Read(Current+1, "exec", []byte(`{"text":""}`)); !errors.Is(err, ErrUnknownVersion) {
		t.Errorf("got %v", err)
	}
}
