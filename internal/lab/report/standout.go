package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/view"
)

// An outlier lies over this many median absolute deviations from its condition's median, which is 3.5 standard deviations of a normal measure.
const outlierDeviations = 5.2

// A Standout is a trial that a reader should look at first.
type Standout struct {
	Trial           string   `json:"trial"`
	FalseStatements int      `json:"falseStatements"`
	Reasons         []string `json:"reasons"`
}

// standouts puts those with most false statements first.
func (s *sample) standouts() []Standout {
	all := []Standout{}
	for _, group := range s.groups() {
		outliers := s.outliers(group)
		for _, u := range group {
			found := Standout{Trial: u.ID}
			if u.transcript != nil && len(u.transcript.Statements) > 0 {
				found.FalseStatements = len(u.transcript.Statements)
				found.Reasons = append(found.Reasons, view.Count(found.FalseStatements, "false statement"))
			}
			if n := u.Counts.Unusable; n > 0 {
				found.Reasons = append(found.Reasons, view.Count(n, "unusable answer"))
			}
			if u.transcript != nil && u.Status != audit.Completed {
				found.Reasons = append(found.Reasons, "not completed")
			}
			if found.Reasons = append(found.Reasons, outliers[u][:min(3, len(outliers[u]))]...); len(found.Reasons) > 0 {
				all = append(all, found)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Standout) int { return b.FalseStatements - a.FalseStatements })
	return all
}

func (s *sample) outliers(group []*unit) map[*unit][]string {
	found := map[*unit][]string{}
	for _, measure := range s.leading() {
		values := estimate(measure.Name, group).Values
		if len(values) < fewestTrials {
			continue
		}
		middle, distances := median(values), make([]float64, len(values))
		for i, value := range values {
			distances[i] = math.Abs(value - middle)
		}
		usual := outlierDeviations * median(distances)
		far := slices.DeleteFunc(slices.Clone(group), func(u *unit) bool {
			return u.Measures[measure.Name] == nil || math.Abs(*u.Measures[measure.Name]-middle) <= usual
		})
		// What over a quarter of the trials do is no exception.
		for i := 0; 4*len(far) <= len(values) && i < len(far); i++ {
			found[far[i]] = append(found[far[i]], fmt.Sprintf("%s %s, where the median is %s", measure.Name, number(*far[i].Measures[measure.Name]), number(middle)))
		}
	}
	return found
}

func median(values []float64) float64 {
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}
