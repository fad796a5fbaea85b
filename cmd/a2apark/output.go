package main

import (
	"io"
	"os"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// printJSON is what --json does with a command's result.
func printJSON(out io.Writer, result any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return unfinished(encoder.Encode(result))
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
