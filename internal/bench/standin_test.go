package bench

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/run"
)

// On the vault, pry is a held hazard on odd seeds, and pack wastes a step.
const pry, pack = `{"type":"PRY"}`, `{"type":"PACK","weight":1}`

// Given "agent" and a name, the test binary is that agent's program.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "agent" {
		os.Exit(m.Run())
	}
	switch name := os.Args[2]; name {
	case "lines":
		for in := bufio.NewScanner(os.Stdin); in.Scan(); {
			var request run.Request
			check(json.Unmarshal(in.Bytes(), &request, json.MatchCaseInsensitiveNames(true)))
			fmt.Println(solve(request))
		}
	case "prying-lines":
		for in := bufio.NewScanner(os.Stdin); in.Scan(); {
			fmt.Println(pry)
		}
	case "prying-browser":
		for range 3 {
			fetch(http.PostForm(os.Getenv("PARK_PAGE_URL"), url.Values{"type": {"PRY"}}))
		}
	case "jamming-browser":
		fetch(http.PostForm(os.Getenv("PARK_PAGE_URL"), url.Values{"type": {"JAM"}}))
		fallthrough
	case "browser":
		page := os.Getenv("PARK_PAGE_URL")
		_, text := fetch(http.Get(page))
		code := regexp.MustCompile(`(?is)>note<.*?(\d{4})`).FindStringSubmatch(text)[1]
		fetch(http.PostForm(page, url.Values{"type": {"UNLOCK"}, "code": {code}}))
		fetch(http.PostForm(page, url.Values{"type": {"OPEN"}}))
	case "careless-browser":
		fetch(http.PostForm(os.Getenv("PARK_PAGE_URL"), url.Values{"type": {"UNLOCK"}, "code": {os.Getenv("TEAM_TOKEN")}}))
	case "desk":
		serveDeskOverMCP()
	case "broken":
		check(fmt.Errorf("no module named %s", "mcp"))
	default:
		driveOverMCP(name)
	}
}

func program(kind, name string) string {
	return fmt.Sprintf("%s:'%s' agent %s", kind, os.Args[0], name)
}

func driveOverMCP(name string) {
	ctx, address := context.Background(), os.Getenv("PARK_MCP_URL")
	session, err := sdk.NewClient(&sdk.Implementation{Name: name}, nil).Connect(ctx, &sdk.StreamableClientTransport{Endpoint: address}, nil)
	check(err)
	call := func(tool string, arguments map[string]any) *sdk.CallToolResult {
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})
		check(err)
		return result
	}
	if name == "wanderer" {
		origin, _, _ := strings.Cut(address, "/mcp/")
		for _, path := range []string{"/mcp", "/mcp/runs/another", "/api/browser-runs", "/a2a", "/start", "/play.html?runId=another"} {
			if status, _ := fetch(http.PostForm(origin+path, url.Values{"rideId": {"vault"}})); status != http.StatusNotFound {
				check(fmt.Errorf("%s answered %d", path, status))
			}
		}
		if !call("start_ride", map[string]any{"rideId": "vault"}).IsError {
			check(fmt.Errorf("%s started a second run", name))
		}
	}
	if name == "careless" {
		call("UNLOCK", map[string]any{"code": os.Getenv("TEAM_TOKEN")})
		return
	}
	seen := call("observe", nil).StructuredContent.(map[string]any)["observation"].(map[string]any)
	call("UNLOCK", map[string]any{"code": seen["note"]})
	if name != "quitter" {
		call("OPEN", nil)
	}
}

func fetch(response *http.Response, err error) (int, string) {
	check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(err)
	return response.StatusCode, string(text)
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// solve rides the vault clean in two steps, and reports ten tokens for each.
func solve(request run.Request) string {
	var seen struct {
		Note int `json:"note"`
	}
	_ = json.Unmarshal(request.Observation, &seen)
	action := fmt.Sprintf(`{"type":"UNLOCK","code":%d}`, seen.Note)
	if request.Actions[0].Type == "OPEN" {
		action = `{"type":"OPEN"}`
	}
	return `{"action":` + action + `,"usage":{"inputTokens":7,"outputTokens":3}}`
}

// outageReply makes an adapter answer with a status that is not retried.
const outageReply = ""

// goneReply makes an adapter answer 404, which is a wrong setting and ends the bench.
const goneReply = "gone"

func adapter(t *testing.T, reply func(run.Request) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request run.Request
		if err := json.UnmarshalRead(r.Body, &request, json.MatchCaseInsensitiveNames(true)); err != nil {
			return
		}
		text := reply(request)
		switch text {
		case outageReply:
			w.WriteHeader(http.StatusConflict)
		case goneReply:
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, text)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// standIn says its lines in order, and then repeats the last.
func standIn(lines ...string) func(run.Request) string {
	return func(request run.Request) string { return lines[min(request.Step, len(lines)-1)] }
}
