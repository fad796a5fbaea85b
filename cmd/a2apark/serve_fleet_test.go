//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run/verify"
)

const fleetClients = 64

// A fleet is replicas of one park, with clients that ride without a pause. They
// send each request to a random replica, and retry it until it is acknowledged.
type fleet struct {
	t           *testing.T
	environment []string
	flags       []string
	client      *http.Client

	// routing keeps a client from dialling the port of a replica that has been
	// killed, which could be anyone's by then.
	routing  sync.RWMutex
	replicas []*parkProcess

	riders  sync.WaitGroup
	closing atomic.Bool
	rides   sync.Map // run id → the scorecard that its last step was answered with

	kills                                 int
	acknowledged, replayed, refused, lost atomic.Int64
}

func launchFleet(t *testing.T, replicas int, environment []string, flags ...string) *fleet {
	f := &fleet{t: t, environment: append(environment, "PARK_SHARE_SECRET="+parktest.Secret, "PARK_RATE_LIMIT=0"), flags: flags}
	f.replicas = make([]*parkProcess, replicas)
	f.client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DialContext: f.dial, MaxIdleConnsPerHost: fleetClients}}
	t.Cleanup(func() {
		f.riders.Wait()
		for i := range replicas {
			f.end(i, os.Kill)
		}
	})
	f.start(rand.Perm(replicas)...)
	for range fleetClients {
		f.riders.Go(func() {
			for going := true; going; {
				going = f.ride() && !f.closing.Load()
			}
		})
	}
	return f
}

// start starts replicas at once.
func (f *fleet) start(replicas ...int) {
	var group sync.WaitGroup
	for _, i := range replicas {
		group.Go(func() {
			p, err := startPark(f.t.TempDir(), f.environment, f.flags...)
			if err != nil {
				f.t.Error(err)
			}
			f.routing.Lock()
			defer f.routing.Unlock()
			f.replicas[i] = p
		})
	}
	if group.Wait(); f.t.Failed() {
		f.t.FailNow()
	}
}

func (f *fleet) end(i int, signal os.Signal) {
	f.routing.Lock()
	p := f.replicas[i]
	f.replicas[i] = nil
	f.routing.Unlock()
	if p == nil {
		return
	}
	err := p.end(signal)
	if expected := signal == os.Kill && p.command.ProcessState.ExitCode() == -1; err != nil && !expected {
		f.t.Errorf("a replica ended with %v: %s", err, &p.log)
	}
	if log := p.log.String(); strings.Contains(log, "bureaucracy-") || strings.Contains(log, "panic") {
		f.t.Errorf("a replica logged\n%s", log)
	}
}

// kill kills a replica at a random moment under load, and starts it again.
func (f *fleet) kill() {
	f.awaitMore(&f.acknowledged, 1+rand.Int64N(3*fleetClients))
	f.restart()
}

func (f *fleet) restart() {
	i := rand.IntN(len(f.replicas))
	f.end(i, os.Kill)
	f.kills++
	f.start(i)
}

func (f *fleet) awaitMore(count *atomic.Int64, more int64) {
	f.t.Helper()
	for want, deadline := count.Load()+more, time.Now().Add(time.Minute); count.Load() < want; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) || f.t.Failed() {
			f.t.Fatal("the clients have stalled")
		}
	}
}

// dial takes the number of a replica for a port, counting from 1.
func (f *fleet) dial(ctx context.Context, network, address string) (net.Conn, error) {
	number, _ := strconv.Atoi(strings.TrimPrefix(address, "localhost:"))
	i := number - 1
	f.routing.RLock()
	defer f.routing.RUnlock()
	if f.replicas[i] == nil {
		return nil, errors.New("the replica is down")
	}
	return new(net.Dialer).DialContext(ctx, network, f.replicas[i].address)
}

func (f *fleet) call(method, path, body string, headers ...string) (int, []byte, error) {
	url := fmt.Sprint("http://localhost:", 1+rand.IntN(len(f.replicas)), path)
	return callPark(f.t.Context(), f.client, method, url, body, headers...)
}

type fleetReply struct {
	RunID          string `json:"runId"`
	ScorecardToken string `json:"scorecardToken"`
	Step           int    `json:"step"`
	Replayed       bool   `json:"replayed"`
}

// insist is false once the test has ended or failed.
func (f *fleet) insist(path, body string, headers ...string) (reply fleetReply, ok bool) {
	for ; f.t.Context().Err() == nil; time.Sleep(rand.N(40 * time.Millisecond)) {
		status, text, err := f.call(http.MethodPost, path, body, headers...)
		switch {
		case err != nil:
			f.lost.Add(1)
		case status == http.StatusServiceUnavailable:
			f.refused.Add(1)
		case status > http.StatusCreated || json.Unmarshal(text, &reply) != nil:
			f.t.Errorf("%s: got %d %.300s", path, status, text)
			return reply, false
		default:
			return reply, true
		}
	}
	return reply, false
}

func (f *fleet) ride() bool {
	run, ok := f.insist("/api/browser-runs", `{"rideId":"bureaucracy"}`)
	for i, action := range ridetest.Perfect() {
		if !ok {
			return false
		}
		run, ok = f.insist("/api/browser-runs/"+run.RunID+"/actions", `{"action":`+string(action)+`}`, fmt.Sprint("Idempotency-Key: ", i))
		if ok && run.Step != i+1 {
			f.t.Errorf("act %d was answered as step %d", i+1, run.Step)
			return false
		}
		if f.acknowledged.Add(1); run.Replayed {
			f.replayed.Add(1)
		}
	}
	f.rides.Store(run.RunID, run.ScorecardToken)
	return ok
}

// land lets every ride finish, and stops the replicas.
func (f *fleet) land() {
	f.closing.Store(true)
	finished := make(chan struct{})
	go func() {
		f.riders.Wait()
		close(finished)
	}()
	select {
	case <-finished:
	case <-time.After(time.Minute):
		f.t.Fatal("some rides did not go on")
	}
	f.client.CloseIdleConnections()
	for i := range f.replicas {
		f.end(i, syscall.SIGTERM)
	}
}

// audit holds what is stored to what the clients were told, and returns the ledger.
func (f *fleet) audit(s *store.Store, err error) (ledger []park.LedgerRow) {
	t, ctx := f.t, f.t.Context()
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	p := parktest.New(t, park.Config{Store: s})
	verifier := verify.Verifier{Builtin: p.Rides()}
	var finished, inLedger []string
	err = s.RunIDs(ctx, func(runID string) error {
		run, err := p.Run(ctx, runID)
		told, ridden := f.rides.LoadAndDelete(runID)
		// A start whose reply was lost leaves a run that nobody rides.
		if err != nil || !ridden && run.Step == 0 {
			return err
		}
		if run.Finish == nil || run.Step != len(ridetest.Perfect()) || run.Rating.Score != 100 || run.ScorecardToken != told {
			return fmt.Errorf("a run is stored with %d steps as %s, which its client was not told", run.Step, run.Outcome)
		}
		finished = append(finished, runID)
		file, err := run.Evidence().Encode()
		if err != nil {
			return err
		}
		report, err := verifier.Verify(ctx, file)
		if err == nil && slices.ContainsFunc(report.Checks, func(c verify.Check) bool { return c.Status != verify.Passed }) {
			err = fmt.Errorf("a run does not replay: %v", report.Checks)
		}
		return err
	})
	if err == nil {
		err = s.Ledger(ctx, 0, func(_ int64, row park.LedgerRow) error {
			ledger, inLedger = append(ledger, row), append(inLedger, row.RunID)
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	for runID := range f.rides.Range {
		t.Errorf("the run %s was acknowledged, and is not stored", runID)
	}
	slices.Sort(finished)
	if slices.Sort(inLedger); len(finished) == 0 || !slices.Equal(finished, inLedger) {
		t.Errorf("%d runs finished, and the ledger has %d rows, or other ones", len(finished), len(inLedger))
	}
	t.Logf("%d kills; %d runs; %d steps acknowledged, %d of them by a replayed reply; %d requests got 503, and %d no answer",
		f.kills, len(finished), f.acknowledged.Load(), f.replayed.Load(), f.refused.Load(), f.lost.Load())
	return ledger
}
