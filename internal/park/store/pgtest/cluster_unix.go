//go:build unix

package pgtest

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Cluster is a server of one test's own, which the test may crash. It listens
// on a socket in its folder, and on no port.
type Cluster struct {
	URL string

	t       testing.TB
	dir     string
	account *syscall.Credential
	server  *exec.Cmd
}

// NewCluster starts a server that lasts as long as the test, or skips the test.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	if _, err := exec.LookPath("initdb"); err != nil {
		t.Skip("this test needs PostgreSQL's initdb and postgres on PATH")
	}
	// The path of a socket must be short, which that of t.TempDir is not.
	dir, err := os.MkdirTemp("", "a2apark-pg-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	c := &Cluster{URL: "postgres:///postgres?user=park&host=" + url.QueryEscape(dir), t: t, dir: dir}
	if os.Geteuid() == 0 {
		const nobody = 65534 // PostgreSQL refuses to run as root
		c.account = &syscall.Credential{Uid: nobody, Gid: nobody}
		err = os.Chown(dir, nobody, nobody)
	}
	said, failed := c.command("initdb", "-U", "park", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput()
	if err := errors.Join(err, failed); err != nil {
		t.Fatalf("initdb: %v: %s", err, said)
	}
	t.Cleanup(c.Crash)
	c.Start()
	return c
}

func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, append([]string{"-D", filepath.Join(c.dir, "data")}, args...)...)
	command.Dir, command.SysProcAttr = c.dir, &syscall.SysProcAttr{Credential: c.account}
	return command
}

// Start returns once the server has recovered and takes connections. The server
// does not sync, since it is only the process that crashes, and not the machine.
func (c *Cluster) Start() {
	c.t.Helper()
	c.server = c.command("postgres", "-k", c.dir, "-c", "listen_addresses=", "-c", "fsync=off")
	if err := c.server.Start(); err != nil {
		c.t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := pgx.Connect(context.Background(), c.URL)
		if err == nil {
			_ = conn.Close(context.Background())
			return
		}
		if time.Now().After(deadline) {
			c.t.Fatal(err)
		}
	}
}

// Crash ends the server at once, with no checkpoint and whatever is in its buffers lost.
func (c *Cluster) Crash() {
	if c.server.Process != nil {
		_ = c.server.Process.Signal(syscall.SIGQUIT) // it may have ended already
		_ = c.server.Wait()
	}
}
