package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/version"
)

func versionCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "version",
		Short:   "Print the program's version",
		Example: "  a2apark version --json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			build := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{version.String(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			if asJSON {
				return printJSON(command.OutOrStdout(), build)
			}
			fmt.Fprintf(command.OutOrStdout(), "a2apark %s (%s, %s)\n", build.Version, build.Go, build.Platform)
			return nil
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return command
}
