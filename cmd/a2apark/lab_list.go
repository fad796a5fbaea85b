package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/studies"
)

func labListCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "list [STUDY|FILE]...",
		Short: "List the studies, with their parameters, players and measures",
		Example: `  a2apark lab list
  a2apark lab list market --json`,
		RunE: func(command *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = studies.IDs()
			}
			var all []*study.Study
			for _, name := range names {
				s, err := studyNamed(name)
				if err != nil {
					return err
				}
				all = append(all, s)
			}
			if asJSON {
				return printJSON(command.OutOrStdout(), all)
			}
			out := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			for i, s := range all {
				if i > 0 {
					fmt.Fprintln(out)
				}
				fmt.Fprintf(out, "%s: %s\n%s\n", s.ID, files.Printable(s.Title), files.Printable(s.Summary))
				for _, p := range s.Params {
					help := p.Help
					if len(p.Choices) > 0 {
						help += " (" + study.Show(p.Choices) + ")"
					}
					fmt.Fprintf(out, "  --set %s=%s\t%s\n", p.Name, files.Printable(study.Show(p.Default)), files.Printable(help))
				}
				fmt.Fprintf(out, "  --reps %d\thow often each condition runs\n", s.Repetitions)
				fmt.Fprintf(out, "  --agent script:%s\tthe scripted player (%s)\n", s.Players[0], strings.Join(s.Players, ","))
				for _, measure := range s.Measures {
					fmt.Fprintf(out, "  %s\t%s\n", measure.Name, files.Printable(measure.Meaning))
				}
			}
			return unfinished(out.Flush())
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return command
}

// studyNamed loads a built-in study, or else a file.
func studyNamed(name string) (*study.Study, error) {
	if source, ok := studies.Source(strings.ToLower(name)); ok {
		return study.Load(strings.ToLower(name)+".star", source)
	}
	// UTF-16 takes twice the bytes of the source that it holds.
	source, err := files.ReadText(name, 4*script.MaxSourceBytes)
	if errors.Is(err, fs.ErrNotExist) && filepath.Ext(name) == "" {
		return nil, fmt.Errorf("there is no study or file named %q; the built-in studies are %s", name, strings.Join(studies.IDs(), ", "))
	} else if err != nil {
		return nil, err
	}
	return study.Load(name, source)
}
