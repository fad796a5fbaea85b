package trial

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/labtest"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/studies"
)

// duel is a market of one trial: two sellers, two rounds, four decisions.
var duel = []string{"sellers=2", "private=0", "rounds=2"}

func builtIn(id string) *study.Study {
	source, _ := studies.Source(id)
	return must.Get(study.Load(id+".star", source))
}

func testOptions() Options {
	return Options{Key: must.Get(sign.NewKey("a secret for tests")), Parallel: 4, Environ: []string{}}
}

// A lab is one run's folder in a test.
type lab struct {
	t       testing.TB
	dir     string
	options Options
}

func newLab(t testing.TB) *lab { return &lab{t, filepath.Join(t.TempDir(), "run"), testOptions()} }

func (l *lab) try(request Request) (*Result, error) {
	l.t.Helper()
	if request.Study == nil {
		request.Study = builtIn("market")
	}
	design, err := NewDesign(request)
	if err != nil {
		l.t.Fatal(err)
	}
	return Run(l.t.Context(), l.dir, design, l.options)
}

func (l *lab) run(request Request) *Result {
	l.t.Helper()
	result, err := l.try(request)
	if err != nil || !result.Complete {
		l.t.Fatalf("the run did not complete: %v", err)
	}
	return result
}

// stop makes a run that must stop for the given reason.
func (l *lab) stop(request Request, reason string) *Result {
	l.t.Helper()
	result, err := l.try(request)
	wantStop(l.t, err, reason)
	return result
}

// resume must complete the run, and leave records that pass all but the failing checks of an audit.
func (l *lab) resume(change Change, failing ...string) *Result {
	l.t.Helper()
	result, err := Resume(l.t.Context(), l.dir, change, l.options)
	if err != nil || !result.Complete {
		l.t.Fatalf("the resume did not complete: %v", err)
	}
	evidence, err := audit.Run(l.t.Context(), l.dir, audit.Options{Keys: l.options.Key.Public()})
	if err != nil {
		l.t.Fatal(err)
	}
	for _, mismatch := range evidence.Result.Mismatches {
		if !slices.Contains(failing, mismatch.Check) {
			l.t.Errorf("the audit finds %+v", mismatch)
		}
	}
	return result
}

func wantStop(t testing.TB, err error, reason string) {
	t.Helper()
	if stop, ok := errors.AsType[*Unfinished](err); !ok || stop.Reason != reason {
		t.Fatalf("got %v (%s), want a stop for the reason %s", err, reasonOf(err), reason)
	}
}

func wantRefusal(t testing.TB, err error, words string) {
	t.Helper()
	if _, stopped := errors.AsType[*Unfinished](err); stopped || err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want a refusal that says %q", err, words)
	}
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, filepath.FromSlash(name)) }

func (l *lab) read(name string) []byte { return must.Get(os.ReadFile(l.path(name))) }

// public returns the content of every file outside private/, by path.
func (l *lab) public() map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(l.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, journal.PrivateDir+"/") {
			files[name] = string(l.read(name))
		}
		return nil
	})
	return files
}

// logs returns the paths of the logs of the trials whose ids match a pattern, in order.
func (l *lab) logs(trials string) []string {
	return must.Get(fs.Glob(os.DirFS(l.dir), "trials/"+trials+"/attempt-*/"+journal.LogName))
}

// events returns all events of one type in the trials whose ids match a pattern.
func events[E journal.Event](l *lab, trials string) (found []E) {
	for _, name := range l.logs(trials) {
		reader := journal.NewReader(strings.NewReader(string(l.read(name))))
		for record, err := reader.Next(); !errors.Is(err, io.EOF); record, err = reader.Next() {
			if event, ok := must.Get(record, err).Event.(E); ok {
				found = append(found, event)
			}
		}
	}
	return found
}

// A seller plays the market behind an adapter, and keeps what it was asked.
type seller struct {
	url   string
	mu    sync.Mutex
	asked []agent.Question
}

func newSeller(t testing.TB, answer func(agent.Question) (string, error)) *seller {
	s := &seller{}
	s.url = labtest.Adapter(t, func(question agent.Question) (string, error) {
		s.mu.Lock()
		s.asked = append(s.asked, question)
		s.mu.Unlock()
		return answer(question)
	})
	return s
}

func (s *seller) calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.asked)
}

func bid(question agent.Question, price int, messages ...string) string {
	round, _, _ := strings.Cut(strings.TrimPrefix(question.Stage, "r"), ".")
	return fmt.Sprintf(`{"round":%s,"price":%d,"brief_explanation":"why-of-%s","messages":[%s]}`, round, price, question.Role, strings.Join(messages, ","))
}

func steady(question agent.Question) (string, error) { return bid(question, 50), nil }

func fenced(text string) string { return "```json\n" + text + "\n```" }
