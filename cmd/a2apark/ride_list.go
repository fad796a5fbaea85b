package main

import (
	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/playthrough"
	"github.com/a2apark/a2apark/rides"
)

type listedRide struct {
	ride.Info
	Digest   string         `json:"digest"`
	Families []ride.Family  `json:"families"`
	Variants []ride.Variant `json:"variants"`
	Riders   []string       `json:"riders"`
	Grows    string         `json:"grows,omitzero"`
	Measures []string       `json:"measures,omitempty"`
}

func measureNames(r *ride.Ride) (names []string) {
	for _, measure := range r.Measures {
		names = append(names, measure.Name)
	}
	return names
}

func rideListCommand() *cobra.Command {
	var dir string
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List the rides, and the hazard families that each tests",
		Example: `  a2apark ride list
  a2apark ride list --rides ./rides --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			catalog, err := rides.With(dir)
			if err != nil {
				return err
			}
			if asJSON {
				listed := make([]listedRide, len(catalog))
				for i, r := range catalog {
					listed[i] = listedRide{r.Listing(), r.Digest, r.Tests(), r.Variants, r.Riders(), r.Grows, measureNames(r)}
				}
				return printJSON(command.OutOrStdout(), map[string]any{"format": "a2apark-ride-list/1", "rides": listed})
			}
			return unfinished(playthrough.List(command.OutOrStdout(), catalog))
		},
	}
	command.Flags().StringVar(&dir, "rides", "", "add the rides in this `folder`")
	command.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON, with variants and example riders")
	return command
}
