// Package labtest gives the lab's tests the outside parties of a run, on
// loopback: an adapter, an A2A agent, and a time-stamping authority. It is
// for tests only, and knows nothing of the controller or the auditor.
package labtest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/agent"
)

// Adapter serves an agent that says what answer returns, and returns its URL.
// An error from answer is a refusal that no retry mends.
func Adapter(t testing.TB, answer func(agent.Question) (string, error)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var question agent.Question
		if err := json.UnmarshalRead(r.Body, &question); err != nil {
			return // the caller was killed
		}
		text, err := answer(question)
		if err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		_ = json.MarshalWrite(w, map[string]string{"text": text})
	}))
	t.Cleanup(server.Close)
	return server.URL
}

const authorityConfig = `[req]
distinguished_name = name
[name]
[root]
basicConstraints = critical,CA:true
keyUsage = critical,keyCertSign
[signer]
extendedKeyUsage = critical,timeStamping
[tsa]
default_tsa = lab
[lab]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
`

// An Authority answers RFC 3161 requests with `openssl ts`.
type Authority struct {
	// Root is the path of the certificate that its stamps verify against.
	Root string
	t    testing.TB
	dir  string
	mu   sync.Mutex
}

// NewAuthority makes an authority with a new root, or skips a test that has no openssl.
func NewAuthority(t testing.TB) *Authority {
	t.Helper()
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("a time-stamping authority needs the openssl program")
	}
	dir := t.TempDir()
	a := &Authority{Root: filepath.Join(dir, "root.pem"), t: t, dir: dir}
	a.write("openssl.cnf", []byte(authorityConfig))
	a.write("serial", []byte("01\n"))
	for _, name := range []string{"root", "signer"} {
		a.openssl("ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", name+".key")
	}
	a.openssl("req", "-config", "openssl.cnf", "-new", "-x509", "-extensions", "root", "-subj", "/CN=Test root", "-key", "root.key", "-out", "root.pem")
	a.openssl("req", "-config", "openssl.cnf", "-new", "-subj", "/CN=Test authority", "-key", "signer.key", "-out", "signer.csr")
	a.openssl("x509", "-req", "-in", "signer.csr", "-CA", "root.pem", "-CAkey", "root.key", "-set_serial", "2",
		"-extfile", "openssl.cnf", "-extensions", "signer", "-out", "signer.pem")
	return a
}

// Serve listens until the test ends, and returns its URL.
func (a *Authority) Serve() string {
	server := httptest.NewServer(a)
	a.t.Cleanup(server.Close)
	return server.URL
}

func (a *Authority) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.write("query.tsq", query)
	a.openssl("ts", "-reply", "-config", "openssl.cnf", "-queryfile", "query.tsq", "-out", "reply.tsr")
	reply, _ := os.ReadFile(filepath.Join(a.dir, "reply.tsr"))
	w.Header().Set("Content-Type", "application/timestamp-reply")
	_, _ = w.Write(reply)
}

func (a *Authority) write(name string, content []byte) {
	if err := os.WriteFile(filepath.Join(a.dir, name), content, 0o600); err != nil {
		a.t.Error(err)
	}
}

func (a *Authority) openssl(arguments ...string) {
	command := exec.Command("openssl", arguments...)
	command.Dir = a.dir
	if said, err := command.CombinedOutput(); err != nil {
		a.t.Errorf("openssl %s: %v\n%s", arguments[0], err, said)
	}
}
