package playthrough

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
)

// List writes a table of rides.
func List(out io.Writer, catalog ride.Catalog) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tTITLE\tSTEPS\tTESTS")
	for _, r := range catalog {
		title := files.Printable(r.Title)
		if r.Levels > 1 {
			title += fmt.Sprintf(" (%d levels)", r.Levels)
		}
		if r.Unchecked {
			title += " (unchecked)"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", r.ID, title, r.MaxSteps, Families(r.Tests()))
	}
	return table.Flush()
}
