// Package display writes studies, forecasts and results for someone at a
// terminal, in the words of the lab's commands. It decides nothing, and makes
// a study's own text printable.
package display

import (
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/a2apark/a2apark/internal/files"
)

func newTable(to io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(to, 0, 0, 2, ' ', 0) }

// castLines says which agent plays which roles.
func castLines(labels map[string]string) string {
	roles := map[string][]string{}
	for _, role := range slices.Sorted(maps.Keys(labels)) {
		roles[labels[role]] = append(roles[labels[role]], role)
	}
	var lines []string
	for _, label := range slices.Sorted(maps.Keys(roles)) {
		who := files.Printable(label)
		if strings.HasPrefix(label, "script:") {
			who += " (scripted, not a model)"
		}
		lines = append(lines, who+" plays "+strings.Join(roles[label], ", "))
	}
	return strings.Join(lines, "\n")
}
