package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/suite"
)

// Assemble reads benches' folders, and returns each bench that they hold, merged
// and judged, beside the shards that it is made of.
func Assemble(folders []string, rules Rules) (merged []*Report, shards [][]*Report, err error) {
	reports := make([]*Report, len(folders))
	for i, folder := range folders {
		if reports[i], err = Load(folder); err != nil {
			return nil, nil, err
		}
	}
	if shards, err = group(reports); err != nil {
		return nil, nil, err
	}
	for _, parts := range shards {
		whole, lacking := merge(parts)
		if err := whole.check(); err != nil {
			return nil, nil, fmt.Errorf("%s and its fellow shards are not one bench: %w", parts[0].Folder, err)
		}
		if lacking != "" {
			lacking += nearMiss(parts[0], reports)
		}
		if err := rules.Check(whole.Setup, whole.Cases()); err != nil {
			return nil, nil, err
		}
		whole.ended = !slices.ContainsFunc(parts, func(part *Report) bool { return part.Gate.Status == Unfinished })
		whole.Judge(rules, lacking)
		merged = append(merged, whole)
	}
	return merged, shards, nil
}

// group puts the shards of one bench together. Any other report stands alone.
func group(reports []*Report) ([][]*Report, error) {
	var groups [][]*Report
	for _, report := range reports {
		i := slices.IndexFunc(groups, func(group []*Report) bool {
			return report.Shard.Count > 1 && report.Shard.Count == group[0].Shard.Count && report.otherBench(group[0]) == ""
		})
		if i < 0 {
			groups = append(groups, []*Report{report})
			continue
		}
		for _, other := range groups[i] {
			if other.Shard == report.Shard {
				return nil, fmt.Errorf("%s and %s are both shard %s of one bench; give one of them", other.Folder, report.Folder, report.Shard)
			}
		}
		groups[i] = append(groups[i], report)
	}
	return groups, nil
}

// conflict tells whether two names differ. One that is not known may be any.
func conflict(a, b string) bool { return a != b && a != "" && b != "" }

// otherBench says why other can't be a shard of the same bench, or is "".
func (r *Report) otherBench(other *Report) string {
	switch {
	case conflict(r.Commit, other.Commit):
		return fmt.Sprintf("another commit (%s)", short(other.Commit))
	case conflict(r.Label, other.Label):
		return fmt.Sprintf("another label (%s)", other.Label)
	}
	return r.Differs(other.Setup)
}

// merge returns a group as one report of the whole suite, not yet judged, and
// says which shards the group lacks.
func merge(group []*Report) (merged *Report, lacking string) {
	first := group[0]
	merged = &Report{
		Version: Version, Program: first.Program, Origin: first.Origin, Setup: first.Setup,
		Limits: first.Limits, Confirm: first.Confirm, Folder: first.Folder, Episodes: []Episode{},
	}
	merged.OtherCommits = nil
	merged.Shard, merged.Rides = suite.Shard{Index: 1, Count: 1}, slices.Clone(first.Rides)
	given := map[int]bool{}
	for _, shard := range group {
		given[shard.Shard.Index] = true
		merged.Episodes = append(merged.Episodes, shard.Episodes...)
		merged.Confirmations = append(merged.Confirmations, shard.Confirmations...)
		merged.OtherCommits = append(merged.OtherCommits, shard.OtherCommits...)
		merged.Confirm, merged.unchecked = max(merged.Confirm, shard.Confirm), merged.unchecked || shard.unchecked
		merged.unproven += shard.unproven
		merged.Spent.Add(shard.Spent)
		if shard.Date.Before(merged.Date) {
			merged.Date = shard.Date
		}
	}
	merged.Tally()
	var missing []string
	for index := 1; index <= first.Shard.Count && len(missing) < 10; index++ {
		if !given[index] {
			missing = append(missing, suite.Shard{Index: index, Count: first.Shard.Count}.String())
		}
	}
	if missing == nil {
		return merged, ""
	}
	return merged, "no folder was given for shard " + strings.Join(missing, ", ")
}

// nearMiss says why a shard that looks like one of this bench's is not.
func nearMiss(shard *Report, all []*Report) string {
	for _, other := range all {
		if differs := shard.otherBench(other); differs != "" && other.Shard.Count == shard.Shard.Count && other.Shard != shard.Shard {
			return fmt.Sprintf("; %s is a shard of %s", other.Folder, differs)
		}
	}
	return ""
}
