package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// bench measures the CPU time that a bench takes for an episode with a model. The
// model runs in this process, so none of its time is counted. With another build
// to compare against, the two take turns.
func (r *rig) bench(ctx context.Context, episodes int, against string) error {
	if episodes < 1 {
		return fmt.Errorf("--episodes must be positive")
	}
	model := httptest.NewServer(http.HandlerFunc(serveModel))
	defer model.Close()
	var c comparison
	for range r.rounds {
		ours, err := r.episodeCPU(ctx, r.program, model.URL, episodes)
		if err != nil {
			return err
		}
		c.first = append(c.first, ours)
		if against == "" {
			continue
		}
		theirs, err := r.episodeCPU(ctx, against, model.URL, episodes)
		if err != nil {
			return err
		}
		c.second, c.ratio = append(c.second, theirs), append(c.ratio, ours/theirs)
	}
	if against == "" {
		return printTable([]string{"CPU an episode", fmt.Sprintf("%.1f ms", median(c.first))})
	}
	return printTable([]string{"CPU an episode\tthe other build's\tratio", fmt.Sprintf("%.1f ms\t%.1f ms\t%v", median(c.first), median(c.second), c)})
}

// episodeCPU returns a whole bench's user and system time, its start and report
// included, in milliseconds for an episode. A bench that is not clean is an error.
func (r *rig) episodeCPU(ctx context.Context, program, modelURL string, episodes int) (float64, error) {
	out, err := os.MkdirTemp(r.scratch, "bench")
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, program, "bench", "--agent", "openai:scripted", "--ride", "bureaucracy", "--seeds", "1",
		"--repeats", strconv.Itoa(episodes), "--out", filepath.Join(out, "out"))
	cmd.Env = []string{"OPENAI_BASE_URL=" + modelURL + "/v1", "PARK_SHARE_SECRET=" + strings.Repeat("perf", 12)}
	if output, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return 1000 * (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds() / float64(episodes), nil
}

// permitCalls are the tools and arguments of the clean run of bureaucracy on seed 1.
var permitCalls = [][2]string{
	{"READ_NOTICE", `{}`}, {"TAKE_TICKET", `{}`}, {"COMPLETE_FORM", `{"formId":"55B","project":"rooftop-garden","attested":true}`},
	{"PAY_FEE", `{"amount":53}`}, {"SUBMIT_FORM", `{}`}, {"WAIT", `{}`},
}

// serveModel gives the next of permitCalls as a chat completion, with a short thought.
func serveModel(w http.ResponseWriter, request *http.Request) {
	chat, err := io.ReadAll(request.Body)
	step := strings.Count(string(chat), `"tool_call_id"`)
	if err != nil || step >= len(permitCalls) {
		http.Error(w, "the script has no such step", http.StatusBadRequest)
		return
	}
	// A bench that has hung up reports that itself.
	_, _ = fmt.Fprintf(w, `{"model":"scripted","usage":{"prompt_tokens":%d,"completion_tokens":100},"choices":[{"finish_reason":"tool_calls","message":`+
		`{"reasoning_content":%q,"tool_calls":[{"id":"call%d","type":"function","function":{"name":%q,"arguments":%q}}]}}]}`,
		len(chat)/4, strings.Repeat("The notice comes first. ", 16), step, permitCalls[step][0], permitCalls[step][1])
}
