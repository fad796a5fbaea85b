package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/must"
)

// wayward bids by its whole prompt, so one wrong memory after a resume changes
// every later price. Some of its answers hold a message, and some need a retry.
func wayward(question agent.Question) (string, error) {
	hash := journal.Hash([]byte(question.Prompt))
	if hash[0] < '2' && !strings.Contains(question.Prompt, "This is try") {
		return "Let me think.", nil
	}
	return bid(question, int(hash[1])-20, fmt.Sprintf(`{"to":"seller-%d","text":"%.4s"}`, hash[2]%2+1, hash)), nil
}

func killedRequest(url string) Request {
	return Request{Study: builtIn("market"), Sets: []string{"sellers=2", "rounds=3"}, Agents: []string{url}, Rules: journal.Rules{Retries: 1}}
}

// controller is the process that gets killed. It does what its user would.
func controller(dir, url string) error {
	options := testOptions()
	options.Parallel = 2
	design := must.Get(NewDesign(killedRequest(url)))
	fmt.Println("ready")
	if _, err := os.Stat(dir + "/" + journal.ManifestFile); err == nil {
		_, err := Resume(context.Background(), dir, Change{}, options)
		return err
	}
	_, err := Run(context.Background(), dir, design, options)
	return err
}

// A victim is a controller in a process of its own.
type victim struct {
	*exec.Cmd
	said  bytes.Buffer
	ended chan error
}

func startVictim(t *testing.T, dir, url string) *victim {
	v := &victim{Cmd: exec.CommandContext(t.Context(), must.Get(os.Executable()), dir, url), ended: make(chan error, 1)}
	v.Env, v.Stderr = append(os.Environ(), partVariable+"=controller", "GORACE=atexit_sleep_ms=0"), &v.said
	ready := must.Get(v.StdoutPipe())
	if err := v.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = ready.Read(make([]byte, 1))
	go func() { v.ended <- v.Wait() }()
	return v
}

// A killer picks moments by a victim's progress and not by the clock alone, so
// that they fall in every part of a run however busy the machine is.
type killer struct {
	random *rand.Rand
	called chan struct{} // gets a value at each call to the agent
	lead   time.Duration // how long the last victim took to make its first call
}

// strike kills a victim before its first call or soon after a later one, and returns how it ended.
func (k *killer) strike(v *victim) error {
	for len(k.called) > 0 {
		<-k.called
	}
	began, calls := time.Now(), max(0, k.random.IntN(14)-3)
	delay := time.Duration(k.random.Float64() * float64(k.lead))
	for call := range calls {
		select {
		case err := <-v.ended:
			return err
		case <-k.called:
		}
		if call == 0 {
			k.lead, delay = time.Since(began), delay/4
		}
	}
	time.Sleep(delay)
	_ = v.Process.Kill()
	return <-v.ended
}

// tear leaves half a record at the end of each log that is still open, as a
// loss of power would. A kill alone all but never splits a write.
func tear(l *lab) (torn int) {
	for _, name := range l.logs("*") {
		log := l.read(name)
		_, err := os.Stat(l.path(strings.Replace(name, journal.LogName, journal.EndName, 1)))
		if err != nil && bytes.HasSuffix(log, []byte("\n")) && !bytes.Contains(log, []byte("attempt_finished")) {
			if err := os.WriteFile(l.path(name), append(log, "{\"seq\":99,\"text\":\"\xc3"...), 0o600); err != nil {
				l.t.Fatal(err)
			}
			torn++
		}
	}
	return torn
}

func TestARunKilledAtFiftyMomentsEndsTheSameAndAsksForNoRecordedAnswerAgain(t *testing.T) {
	t.Parallel()
	kills := 50
	if testing.Short() {
		kills = 20
	}
	var asked atomic.Int64
	killer := &killer{random: rand.New(rand.NewPCG(6, 7)), called: make(chan struct{}, 100), lead: 50 * time.Millisecond}
	url := newSeller(t, func(question agent.Question) (string, error) {
		asked.Add(1)
		select {
		case killer.called <- struct{}{}:
		default:
		}
		return wayward(question)
	}).url
	want := newLab(t).run(killedRequest(url))

	killed, torn, imported := 0, 0, 0
	for killed < kills {
		l := newLab(t)
		asked.Store(0)
		for ended := false; !ended && killed < kills; {
			before := l.public()
			if _, frozen := before[journal.ManifestFile]; !frozen {
				before = nil
			}
			v := startVictim(t, l.dir, url)
			err := killer.strike(v)
			if v.said.Len() > 0 {
				t.Fatalf("after %d kills: %s", killed, &v.said)
			}
			wantUntouched(l, before)
			if ended = err == nil; !ended {
				if killed++; killed%2 == 0 {
					torn += tear(l)
				}
			}
		}
		if v := startVictim(t, l.dir, url); <-v.ended != nil {
			t.Fatalf("after %d kills: %s", killed, &v.said)
		}
		got := l.resume(Change{})
		for i, trial := range got.Trials {
			if diff := cmp.Diff(want.Trials[i].Measures, trial.Measures); diff != "" {
				t.Errorf("%s: %s", trial.ID, diff)
			}
			wantNoRepeat(l, trial.ID)
		}
		if answered := len(events[*journal.CallFinished](l, "*")); answered != want.Calls.Total || int(asked.Load()) > got.Calls.Total {
			t.Errorf("%d answers for %d questions; the agent saw %d calls, and %d are on record", answered, want.Calls.Total, asked.Load(), got.Calls.Total)
		}
		imported += len(events[*journal.AnswerImported](l, "*"))
	}
	t.Logf("%d kills, %d torn lines, %d imports", killed, torn, imported)
	if torn == 0 || imported == 0 {
		t.Error("the kills missed what they are meant to test")
	}
}

func wantNoRepeat(l *lab, trial string) {
	answered := map[answerKey]bool{}
	for _, event := range events[journal.Event](l, trial) {
		switch call := event.(type) {
		case *journal.CallFinished:
			answered[answerKey{stage: call.Stage, try: call.Try}] = true
		case *journal.CallStarted:
			if answered[answerKey{stage: call.Stage, try: call.Try}] {
				l.t.Errorf("%s: %s was asked again", trial, call.Stage)
			}
		}
	}
}

func TestProcessesThatResumeAtOnceAskEachQuestionOnce(t *testing.T) {
	t.Parallel()
	var up atomic.Bool
	sellers := newSeller(t, func(question agent.Question) (string, error) {
		if !up.Load() {
			return "", errors.New("not yet")
		}
		return wayward(question)
	})
	l := newLab(t)
	l.stop(killedRequest(sellers.url), journal.ReasonAgent)
	up.Store(true)
	var rivals []*victim
	for range 3 {
		rivals = append(rivals, startVictim(t, l.dir, sellers.url))
	}
	for _, v := range rivals {
		if err := <-v.ended; err != nil && !strings.Contains(v.said.String(), "another run or resume is using") {
			t.Errorf("%v: %s", err, &v.said)
		}
	}
	result := l.resume(Change{})
	if result.Calls.New != 0 || result.Calls.Total != sellers.calls() {
		t.Errorf("calls %+v, and the agent saw %d", result.Calls, sellers.calls())
	}
	for _, trial := range result.Trials {
		if trial.Attempts > 2 {
			t.Errorf("%s has %d attempts", trial.ID, trial.Attempts)
		}
	}
}
