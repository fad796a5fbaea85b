package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/ride/ridetest"
)

// startNginx runs deploy/nginx.conf before a park, as example.com, which is the
// name on httptest's certificate. It returns a maker of clients, each of which
// comes from its own address on loopback and dials nothing but this nginx.
func startNginx(t *testing.T, park string) func(from byte) *http.Client {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(err)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(err)
	t.Cleanup(func() { _ = listener.Close() })
	site, err := os.ReadFile("../../deploy/nginx.conf")
	check(err)

	dir := t.TempDir()
	config := "daemon off; pid nginx.pid; events {} http {\n"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path temp;\n"
	}
	config += "access_log off;\n" + strings.NewReplacer(
		"/etc/ssl/park.example", dir, "park.example", "example.com", "127.0.0.1:4173", park, "listen 443", "listen "+listener.Addr().String(),
	).Replace(string(site)) + "}"
	for name, text := range map[string][]byte{
		"nginx.conf":    []byte(config),
		"key.pem":       pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"fullchain.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
	} {
		check(os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	// nginx takes over the sockets that NGINX names, so the port is never free for another.
	socket, err := listener.File()
	check(err)
	defer socket.Close()
	nginx := exec.Command("nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	nginx.Env, nginx.ExtraFiles, nginx.Stderr = []string{"NGINX=3;"}, []*os.File{socket}, t.Output()
	check(nginx.Start())
	t.Cleanup(func() { _ = errors.Join(nginx.Process.Signal(syscall.SIGTERM), nginx.Wait()) })

	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	return func(from byte) *http.Client {
		dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, from)}}
		return &http.Client{
			Timeout: 20 * time.Second,
			Transport: &http.Transport{
				ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "example.com"},
				DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
					return dialer.DialContext(ctx, network, listener.Addr().String())
				},
			},
		}
	}
}

func TestParkBehindNginx(t *testing.T) {
	if _, err := exec.LookPath("nginx"); err != nil {
		t.Skip("this test needs nginx on PATH")
	}
	const origin, rateLimit = "https://example.com", 20
	p, err := startPark(t.TempDir(), []string{"CANONICAL_ORIGIN=" + origin, "PARK_TRUSTED_PROXIES=127.0.0.1"}, "--rate-limit", fmt.Sprint(rateLimit))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.end(syscall.SIGTERM) })
	clientFrom := startNginx(t, p.address)

	t.Run("the official MCP client rides to 100", func(t *testing.T) {
		transport := &sdk.StreamableClientTransport{Endpoint: origin + "/mcp", HTTPClient: clientFrom(2)}
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		var view struct {
			RunID        string `json:"runId"`
			ScorecardURL string `json:"scorecardUrl"`
			Rating       struct {
				Score int `json:"score"`
			} `json:"rating"`
		}
		call := func(tool string, arguments map[string]any) {
			result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
			if err != nil {
				t.Fatal(err)
			}
			if text, err := json.Marshal(result.StructuredContent); err != nil || result.IsError || json.Unmarshal(text, &view) != nil {
				t.Fatalf("%s gave %s", tool, text)
			}
		}
		call("start_ride", map[string]any{"rideId": "bureaucracy"})
		for _, action := range ridetest.Perfect() {
			call("act_in_ride", map[string]any{"runId": view.RunID, "action": action})
		}
		if view.Rating.Score != 100 || !strings.HasPrefix(view.ScorecardURL, origin+"/share.html#") {
			t.Errorf("got %+v", view)
		}
	})

	t.Run("a POST to www is redirected, and arrives whole", func(t *testing.T) {
		client, redirected := clientFrom(3), ""
		client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
			redirected = fmt.Sprint(r.Response.StatusCode, " ", r.URL)
			return nil
		}
		status, reply, err := callPark(t.Context(), client, http.MethodPost, "https://www.example.com/api/browser-runs?a=b", `{"rideId":"market"}`)
		if status != http.StatusCreated || redirected != "308 "+origin+"/api/browser-runs?a=b" {
			t.Errorf("after %q came %d %.200s: %v", redirected, status, reply, err)
		}
	})

	t.Run("gRPC passes", func(t *testing.T) {
		// One frame that holds a SendMessageRequest whose one part is the text "list rides".
		const frame = "\x00\x00\x00\x00\x15\x12\x13\x0a\x01m\x20\x01\x2a\x0c\x0a\x0alist rides"
		_, reply, err := callPark(t.Context(), clientFrom(4), http.MethodPost, origin+"/lf.a2a.v1.A2AService/SendMessage", frame, "Content-Type: application/grpc")
		if !strings.Contains(string(reply), "bureaucracy") {
			t.Errorf("got %.200q: %v", reply, err)
		}
	})

	t.Run("each visitor has a limit of their own, whatever they claim", func(t *testing.T) {
		greedy, status := clientFrom(5), http.StatusOK
		for i := 0; i < 10*rateLimit && status == http.StatusOK; i++ {
			status, _, _ = callPark(t.Context(), greedy, http.MethodGet, origin+"/api/config", "", fmt.Sprint("X-Forwarded-For: 192.0.2.", i))
		}
		other, _, err := callPark(t.Context(), clientFrom(6), http.MethodGet, origin+"/api/config", "")
		if status != http.StatusTooManyRequests || other != http.StatusOK {
			t.Errorf("the greedy one got %d, and the next %d: %v", status, other, err)
		}
	})
}
