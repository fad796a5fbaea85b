package confine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

var sample = Job[string, []string]{Name: "sample", Do: func(_ context.Context, what string) ([]string, error) {
	switch what {
	case "refuse":
		return nil, errors.New("not this")
	case "wait":
		time.Sleep(time.Hour)
	case "grow":
		for kept := [][]byte{}; len(kept) < 4096; {
			kept = append(kept, make([]byte, 1<<20))
		}
	case "say nothing":
		os.Exit(0)
	}
	return []string{what, os.Getenv("CONFINE_TEST_SECRET")}, nil
}}

func TestMain(m *testing.M) {
	Serve(context.Background(), sample)
	m.Run()
}

var ample = Limits{MemoryMB: 256, Time: time.Minute}

func TestAChildGivesItsResultAndSeesNoEnvironment(t *testing.T) {
	t.Setenv("CONFINE_TEST_SECRET", "secret")
	if got, err := sample.Run(t.Context(), ample, "é"); err != nil || fmt.Sprintf("%q", got) != `["é" ""]` {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAJobsOwnErrorIsToldFromALimit(t *testing.T) {
	for _, c := range []struct {
		what   string
		limits Limits
		want   error
	}{
		{"refuse", ample, JobError("not this")},
		{"wait", Limits{MemoryMB: 256, Time: 50 * time.Millisecond}, ErrTime},
		{"grow", Limits{MemoryMB: 32, Time: time.Minute}, ErrMemory},
	} {
		if _, err := sample.Run(t.Context(), c.limits, c.what); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.what, err, c.want)
		}
	}
}

func TestSilenceIsNoSuccess(t *testing.T) {
	if _, err := sample.Run(t.Context(), ample, "say nothing"); err == nil {
		t.Error("a child that printed nothing succeeded")
	}
	if _, err := (Job[int, int]{Name: "other"}).Run(t.Context(), ample, 1); err == nil || !strings.Contains(err.Error(), `no job "other"`) {
		t.Errorf("got %v", err)
	}
}
