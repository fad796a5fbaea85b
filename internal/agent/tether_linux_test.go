package agent

import (
	"os"
	"os/exec"
	"testing"
)

func TestAProgramsWholeGroupEndsWhenItsCallerIsKilled(t *testing.T) {
	m := newMind(hang)
	address := m.programs(t)
	caller := exec.Command("caller")
	caller.Env = append(os.Environ(), address)
	if err := caller.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = caller.Process.Kill(), caller.Wait() })
	await(t, "the grandchild runs", m.hanging)
	if err := caller.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	await(t, "the grandchild is gone", m.released)
}
