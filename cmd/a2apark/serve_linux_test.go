package main

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/a2apark/a2apark/internal/park/ledger"
	"github.com/a2apark/a2apark/internal/park/store"
)

const (
	productionDisk   = "/var/data/a2apark"
	productionLedger = productionDisk + "/" + ledger.FileName
)

// withOwnMounts is true in a second run of the test, which has an empty /var that
// no other process sees. The first run only waits for that one.
func withOwnMounts(t *testing.T) bool {
	const outerMounts, unable = "A2APARK_TEST_OUTER_MOUNTS", "this test needs to mount a disk in a user namespace"
	own, err := os.Readlink("/proc/self/ns/mnt")
	if err != nil {
		t.Skipf("%s: %v", unable, err)
	}
	if outer := os.Getenv(outerMounts); strings.HasPrefix(outer, "mnt:") && outer != own {
		err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, "")
		if err == nil {
			err = syscall.Mount("tmpfs", "/var", "tmpfs", 0, "")
		}
		if err != nil {
			t.Skipf("%s: %v", unable, err)
		}
		return true
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), outerMounts+"="+own, "TMPDIR=/tmp")
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	said, err := again.CombinedOutput()
	switch {
	case again.ProcessState == nil || bytes.Contains(said, []byte(unable)):
		t.Skipf("%s: %v %s", unable, err, said)
	case err != nil:
		t.Fatalf("%s", said)
	}
	t.Logf("%s", said)
	return false
}

func (f *fleet) awaitHealth(status int, cause string) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		got, reply, _ := f.call(http.MethodGet, "/api/health", "")
		if got == status && strings.Contains(string(reply), cause) {
			return
		}
		if time.Now().After(deadline) {
			f.t.Fatalf("health is %d %s, and not %d %s", got, reply, status, cause)
		}
	}
}

func TestCrashesLoseNothingOnADiskThatFillsUp(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.MkdirAll(productionDisk, 0o700))
	f := launchFleet(t, 1, []string{"COMPLETION_ENVIRONMENT=production", "COMPLETION_LEDGER_PATH=" + productionLedger})
	f.awaitHealth(http.StatusServiceUnavailable, "no disk is mounted")
	f.awaitMore(&f.refused, fleetClients)
	if found, _ := os.ReadDir(productionDisk); len(found) > 0 || f.acknowledged.Load() > 0 {
		t.Fatalf("with no disk, the park wrote %v", found)
	}
	check(syscall.Mount("tmpfs", productionDisk, "tmpfs", 0, "size=96m"))

	for i := range killsToSurvive(50) {
		if f.kill(); i%10 != 1 {
			continue
		}
		f.awaitMore(&f.acknowledged, fleetClients)
		fillDisk(t, productionDisk+"/filler")
		f.awaitMore(&f.refused, fleetClients)
		f.awaitHealth(http.StatusServiceUnavailable, "is full")
		// Every other time, the park must also start on the full disk.
		if i%20 == 1 {
			f.restart()
		}
		check(os.Remove(productionDisk + "/filler"))
		f.awaitHealth(http.StatusOK, "")
	}
	f.land()

	var want []byte
	for _, row := range f.audit(store.OpenSQLite(t.Context(), productionDisk+"/"+store.SQLiteFile, store.Scratch)) {
		line, err := ledger.Line(row)
		check(err)
		want = append(want, line...)
	}
	got, err := os.ReadFile(productionLedger)
	if check(err); !bytes.Equal(got, want) {
		t.Errorf("the ledger file has %d bytes that differ from the table's %d", len(got), len(want))
	}
}

func fillDisk(t *testing.T, path string) {
	filler, err := os.Create(path)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(block)
	}
	if _ = filler.Close(); !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
}
