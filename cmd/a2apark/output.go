package main

import (
	"io"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// printJSON is what --json does with a command's result. Scripts read it, so
// its form stays: keys are sorted, and a nil list or map is null.
func printJSON(out io.Writer, result any) error {
	text, err := json.Marshal(result, jsontext.WithIndent("  "), json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true),
		jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true), jsontext.EscapeForJS(true))
	if err != nil {
		return unfinished(err)
	}
	_, err = out.Write(append(text, '\n'))
	return unfinished(err)
}

// progressBar returns a bar that draws on standard error if that is a terminal.
func progressBar(total int, label string) *progressbar.ProgressBar {
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())
}
