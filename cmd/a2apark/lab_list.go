package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/lab/display"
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
			return unfinished(display.Studies(command.OutOrStdout(), all))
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
	var loaded *study.Study
	err := script.FromFile(name, func(source []byte, folder fs.FS) (err error) {
		loaded, err = study.Link(name, source, folder)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && filepath.Ext(name) == "" {
		return nil, fmt.Errorf("there is no study or file named %q; the built-in studies are %s", name, strings.Join(studies.IDs(), ", "))
	}
	return loaded, err
}
