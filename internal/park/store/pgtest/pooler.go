package pgtest

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/a2apark/a2apark/internal/must"
)

// BehindPooler returns a URL that reaches the database at another through
// PgBouncer in transaction mode, or skips the test.
func BehindPooler(t testing.TB, database string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		t.Skip("this test needs pgbouncer")
	}
	free := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	address := free.Addr().(*net.TCPAddr)
	must.OK(t, free.Close())

	server := must.Get(pgx.ParseConfig(database))
	settings := fmt.Sprintf("[databases]\n* = host=%s port=%d user=%s password=%s\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\n"+
		"unix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 4\n",
		server.Host, server.Port, server.User, cmp.Or(server.Password, "none"), address.Port)
	if os.Geteuid() == 0 {
		settings += "user = nobody\n" // it refuses to run as root
	}
	path := filepath.Join(t.TempDir(), "pgbouncer.ini")
	must.OK(t, os.WriteFile(path, []byte(settings), 0o600))
	pooler := exec.Command(program, path)
	must.OK(t, pooler.Start())
	t.Cleanup(func() {
		_ = pooler.Process.Kill()
		_ = pooler.Wait() // it was killed
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := net.Dial("tcp", address.String())
		if err == nil {
			must.OK(t, conn.Close())
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("pgbouncer did not start: %v", err)
		}
	}
	pooled := must.Get(url.Parse(database))
	pooled.Host = address.String()
	return pooled.String()
}
