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
		if lacking != "" {
			lacking += nearMiss(parts[0], reports)
		}
		if rules.Baseline != nil {
			if err := CanPair(rules.Baseline, whole.Setup, whole.Cases()); err != nil {
				return nil, nil, err
			}
		}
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
			return report.Shard.Count > 1 && report.Shard.Count == group[0].Shard.Count && report.Differs(group[0].Setup) == ""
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

// merge returns a group as one report of the whole suite, not yet judged, and
// says which shards the group lacks.
func merge(group []*Report) (merged *Report, lacking string) {
	first := group[0]
	merged = &Report{Version: Version, Program: first.Program, Setup: first.Setup, Limits: first.Limits, Folder: first.Folder, Episodes: []Episode{}}
	merged.Shard, merged.Rides = suite.Shard{Index: 1, Count: 1}, slices.Clone(first.Rides)
	given := map[int]bool{}
	for _, shard := range group {
		given[shard.Shard.Index] = true
		merged.Episodes = append(merged.Episodes, shard.Episodes...)
		merged.Spent.Add(shard.Spent)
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
		if differs := shard.Differs(other.Setup); differs != "" && other.Shard.Count == shard.Shard.Count && other.Shard != shard.Shard {
			return fmt.Sprintf("; %s is a shard of %s", other.Folder, differs)
		}
	}
	return ""
}
