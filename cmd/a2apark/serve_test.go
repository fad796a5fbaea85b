package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store/pgtest"
)

// A parkProcess is `a2apark serve` on a free port of loopback.
type parkProcess struct {
	command *exec.Cmd
	address string
	log     bytes.Buffer // to be read once it has ended
}

// startPark returns once the park has said that it is open. It has no environment but the given one.
func startPark(dir string, environment []string, flags ...string) (*parkProcess, error) {
	p := &parkProcess{command: exec.Command("a2apark", append([]string{"serve", "--addr", "127.0.0.1:0"}, flags...)...)}
	p.command.Dir, p.command.Stderr = dir, &p.log
	p.command.Env = append([]string{"GORACE=atexit_sleep_ms=0 halt_on_error=1", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}, environment...)
	out, err := p.command.StdoutPipe()
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, err
	}
	first, _ := bufio.NewReader(out).ReadString('\n')
	if p.address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(first); p.address == "" {
		return nil, fmt.Errorf("the park did not open: %w: %s", p.end(os.Kill), &p.log)
	}
	return p, nil
}

// end signals the park, and returns how it ended.
func (p *parkProcess) end(signal os.Signal) error {
	_ = p.command.Process.Signal(signal) // it may have ended already
	return p.command.Wait()
}

// callPark sends JSON. Headers are "Name: value".
func callPark(ctx context.Context, client *http.Client, method, url, body string, headers ...string) (status int, reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// runParkScripts gives scripts the original's data in $CLASSIC, with $SECRET and
// $LINK, $POSTGRES where there is one, and these commands:
//
//	open a2apark serve FLAG...  starts a park, and returns once it is open
//	close                       stops it by SIGTERM, and prints its log
//	http METHOD PATH [BODY]     prints the status and body of its reply, and sets $RUN, $TOUR, $TOKEN and $KID from it
func runParkScripts(t *testing.T, topic string) {
	if runtime.GOOS == "windows" {
		t.Skip("these scripts stop a park by a signal")
	}
	classic, err := filepath.Abs("../../internal/park/transfer/testdata/classic")
	if err != nil {
		t.Fatal(err)
	}
	var database string
	if topic == "admin" && os.Getenv(pgtest.Variable) != "" {
		database = pgtest.Database(t)
	}
	current := func(ts *testscript.TestScript) *parkProcess { return ts.Value("park").(*parkProcess) }
	runScripts(t, topic, testscript.Params{
		Condition: func(name string) (bool, error) { return name == "postgres" && database != "", nil },
		Setup: func(env *testscript.Env) error {
			env.Values["park"] = &parkProcess{}
			env.Vars = append(env.Vars, "CLASSIC="+classic, "SECRET="+parktest.Secret, "LINK="+parktest.ClassicTokens(t)[1].PublicationToken, "POSTGRES="+database)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"open": func(ts *testscript.TestScript, _ bool, args []string) {
				var environment []string
				for _, name := range []string{"PARK_SHARE_SECRET", "PARK_PREVIOUS_SECRETS", "PARK_REVOKED_KEYS", "COMPLETION_LEDGER_PATH", "COMPLETION_ENVIRONMENT"} {
					environment = append(environment, name+"="+ts.Getenv(name))
				}
				p, err := startPark(ts.MkAbs("."), environment, args[2:]...)
				ts.Check(err)
				ts.Defer(func() { _ = p.end(os.Kill) })
				current(ts).command, current(ts).address = p.command, p.address
				ts.Setenv("ADDR", p.address)
			},
			"close": func(ts *testscript.TestScript, _ bool, _ []string) {
				p := current(ts)
				ts.Check(p.end(syscall.SIGTERM))
				_, err := io.Copy(ts.Stdout(), p.command.Stderr.(*bytes.Buffer))
				ts.Check(err)
			},
			"http": func(ts *testscript.TestScript, _ bool, args []string) {
				status, reply, err := callPark(context.Background(), http.DefaultClient, args[0], "http://"+current(ts).address+args[1], strings.Join(args[2:], ""))
				_, printing := fmt.Fprintf(ts.Stdout(), "%d %s\n", status, reply)
				ts.Check(errors.Join(err, printing))
				for name, field := range map[string]string{"RUN": "runId", "TOUR": "tourId", "TOKEN": "scorecardToken", "KID": "kid"} {
					if found := regexp.MustCompile(`"` + field + `":"([^"]+)"`).FindSubmatch(reply); found != nil {
						ts.Setenv(name, string(found[1]))
					}
				}
			},
		},
	})
}

func TestServeScripts(t *testing.T) { runParkScripts(t, "serve") }

func TestAdminScripts(t *testing.T) { runParkScripts(t, "admin") }
