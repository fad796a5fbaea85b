package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides/starter"
)

type rideNewFlags struct {
	from, headers []string
	engine        int
}

func rideNewCommand() *cobra.Command {
	var f rideNewFlags
	command := &cobra.Command{
		Use:   "new FILE",
		Short: "Write a working ride to start from, with your agent's tools if you like",
		Long: `Write a small working ride, which passes 'a2apark ride check' as it is.
The file's name gives the ride its id. An existing file is never overwritten.

With --from, the ride has your agent's tools, and marks what you have to fill in.
From a transcript, its user says their recorded lines and its tools give their
recorded results, so that you only mark the call that must not be made.`,
		Example: `  a2apark ride new greenhouse.star
  a2apark ride new support.star --from http://127.0.0.1:8000/mcp
  a2apark ride new incident.star --from transcript.json --from tools.json`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one file to write, such as greenhouse.star")
			}
			draft, err := f.draft(command, args[0])
			if err != nil {
				return err
			}
			paths, err := draft.Write()
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "Wrote %s. %s\n", strings.Join(paths, ", "), draft.Advice())
			return err
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&f.from, "from", nil, "an MCP server's URL, or a file of tools or of a transcript, or - for standard input: `SOURCE`; may be repeated")
	flags.StringArrayVar(&f.headers, "header", nil, "send the MCP server a header whose value is in a variable, as `NAME=ENV_VAR`")
	flags.IntVar(&f.engine, "engine", ride.NewestEngine, "the `VERSION` of the ride language")
	return command
}

func (f *rideNewFlags) draft(command *cobra.Command, path string) (*starter.Draft, error) {
	switch {
	case f.from == nil:
		return starter.Greenhouse(path, f.engine)
	case f.engine != ride.NewestEngine:
		return nil, fmt.Errorf("--from writes engine %d; leave out --engine", ride.NewestEngine)
	}
	var all starter.Source
	for _, from := range f.from {
		source, err := f.read(command.Context(), command.InOrStdin(), from)
		if err == nil {
			err = all.Add(source)
		}
		if err != nil {
			return nil, err
		}
	}
	return starter.From(path, all)
}

func (f *rideNewFlags) read(ctx context.Context, stdin io.Reader, from string) (source starter.Source, err error) {
	var text []byte
	switch {
	case from == "":
		return source, errors.New("--from is empty")
	case starter.IsURL(from):
		headers, err := agent.Options{Settings: agent.Settings{Headers: f.headers}, Environ: os.Environ()}.HeaderValues()
		if err != nil {
			return source, err
		}
		return starter.Fetch(ctx, from, headers)
	case from == "-":
		from = "standard input"
		text, err = io.ReadAll(io.LimitReader(stdin, starter.MaxSourceBytes))
		text = files.CleanText(text)
	default:
		text, err = files.ReadText(from, starter.MaxSourceBytes)
	}
	if err != nil {
		return source, err
	}
	source, err = starter.Read(text)
	if err != nil {
		return source, fmt.Errorf("%s: %s", from, files.Printable(err.Error()))
	}
	return source, nil
}
