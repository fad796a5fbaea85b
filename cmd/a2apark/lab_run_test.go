package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/a2apark/a2apark/internal/lab/labtest"
)

func TestLabRunScripts(t *testing.T) {
	models := httptest.NewServer(http.HandlerFunc(biddingModel))
	t.Cleanup(models.Close)
	var stamps string
	if _, err := exec.LookPath("openssl"); err == nil {
		stamps = labtest.NewAuthority(t).Serve()
	}
	runScripts(t, "lab", testscript.Params{
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"edit": editFile},
		Setup: func(env *testscript.Env) error {
			env.Setenv("OPENAI_BASE_URL", models.URL)
			env.Setenv("TSA", stamps)
			return nil
		},
	})
}

var labRound = regexp.MustCompile(`Now, in round (\d+)`)

// biddingModel is a chat API that plays the market. All bid 49, but for
// seller-2, who bids 45 in a code fence unless it is held to a schema.
func biddingModel(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	form := `{"round":%s,"price":49,"brief_explanation":"","messages":[]}`
	if strings.Contains(string(request), "You are seller-2.") && !strings.Contains(string(request), `"response_format"`) {
		form = "```json\n" + strings.Replace(form, "49", "45", 1) + "\n```"
	}
	text, _ := json.Marshal(fmt.Sprintf(form, labRound.FindSubmatch(request)[1]))
	fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}],"usage":{"prompt_tokens":10,"completion_tokens":1}}`, text)
}
