package suite

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
)

//go:embed smoke.json standard.json ladder.json
var corpora embed.FS

// Names lists the built-in suites.
func Names() []string {
	names, _ := fs.Glob(corpora, "*.json")
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".json")
	}
	return names
}

// FileVersion is the version of the suite format.
const FileVersion Number = "1"

const maxFileBytes = 64 << 20

// A File is a suite as it is saved.
type File struct {
	Version Number  `json:"version"`
	Name    string  `json:"name,omitempty"`
	Edition int     `json:"edition,omitzero"`
	Cases   []Entry `json:"cases"`
}

// An Entry is one or more cases of a ride, which it names by id or by a path
// from the suite file's folder.
type Entry struct {
	Ride   string   `json:"ride"`
	Seed   Number   `json:"seed,omitzero"`
	Seeds  []Number `json:"seeds,omitempty"`
	Level  Number   `json:"level,omitzero"`
	Levels []Number `json:"levels,omitempty"`
	Note   string   `json:"note,omitempty"`
}

// Entry returns the case as a suite file lists it, with its ride named by id or by path.
func (c Case) Entry(ride, note string) Entry {
	entry := Entry{Ride: ride, Seed: Number(fmt.Sprint(c.Seed)), Note: note}
	if c.Level > 0 {
		entry.Level = Number(fmt.Sprint(c.Level))
	}
	return entry
}

// open reads a built-in suite or a file. The rides in named come before the
// built-in ones, so that a suite can be tried on an edited copy of a ride.
func open(builtin, named ride.Catalog, name string) (*Suite, error) {
	name = cmp.Or(name, "standard")
	text, err := corpora.ReadFile(strings.ToLower(name) + ".json")
	if err != nil {
		text, err = files.ReadText(name, maxFileBytes)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no suite %q; name smoke, standard, ladder or a file", name)
	} else if err != nil {
		return nil, fmt.Errorf("read the suite: %w", err)
	}
	file, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("suite %s: %w", name, err)
	}
	found := map[string]*ride.Ride{}
	s := &Suite{Name: cmp.Or(file.Name, filepath.Base(name)), Edition: file.Edition, listed: map[string]bool{}}
	seen := map[Case]bool{}
	for i, entry := range file.Cases {
		r := found[entry.Ride]
		if r == nil {
			if r, err = entry.find(builtin, named, filepath.Dir(name)); err == nil {
				s.Rides, r, err = withRide(s.Rides, r)
			}
			found[entry.Ride] = r
		}
		var cases []Case
		if err == nil {
			cases, err = entry.cases(r, MaxEpisodes-len(s.Cases))
		}
		if err != nil {
			return nil, fmt.Errorf("suite %s, entry %d: %w", name, i+1, err)
		}
		s.listed[r.ID] = true
		for _, c := range cases {
			// A case listed twice is not two samples; repeats ride it again.
			if !seen[c] {
				seen[c], s.Cases = true, append(s.Cases, c)
			}
		}
	}
	return s, nil
}

func parse(text []byte) (File, error) {
	const shape = `a suite looks like {"version": 1, "cases": [{"ride": "market", "seeds": [1, 2]}]}`
	var file File
	var into any = &file
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		into = &file.Cases
	}
	err := json.Unmarshal(text, into, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return file, fmt.Errorf("line %d: %w; %s", line(syntax.ByteOffset), syntax.Err, shape)
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return file, fmt.Errorf("line %d: %s is the wrong kind of value; %s", line(wrong.ByteOffset), cmp.Or(string(wrong.JSONPointer), "the suite"), shape)
	}
	switch {
	case err != nil:
		return file, fmt.Errorf("%w; %s", err, shape)
	case file.Version != "" && file.Version != FileVersion:
		return file, fmt.Errorf("it is in format version %.40s, and this program reads %s", file.Version, FileVersion)
	case file.Cases == nil:
		return file, errors.New(`it has no "cases"; ` + shape)
	case len(file.Cases) == 0:
		return file, errors.New("its list of cases is empty, so there is nothing to ride")
	}
	return file, nil
}

func (e Entry) find(builtin, named ride.Catalog, folder string) (*ride.Ride, error) {
	name := strings.TrimSpace(e.Ride)
	if found := cmp.Or(named.Find(name), builtin.Find(name)); found != nil {
		return found, nil
	}
	if strings.EqualFold(filepath.Ext(name), rides.Extension) && !filepath.IsAbs(name) {
		name = filepath.Join(folder, filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")))
	}
	return rides.Find(builtin, name)
}

func (e Entry) cases(r *ride.Ride, room int) (cases []Case, err error) {
	seeds, err := numbers("seed", e.Seed, e.Seeds, 0, ride.MaxSeed)
	if err != nil {
		return nil, err
	}
	levels, err := numbers("level", e.Level, e.Levels, 1, mostLevels)
	switch {
	case err != nil:
		return nil, err
	case len(seeds) == 0:
		return nil, errors.New(`it has neither "seed" nor "seeds"`)
	case len(levels) == 0:
		levels = []int64{0}
	}
	if len(seeds)*len(levels) > room {
		return nil, fmt.Errorf("it takes the suite past the %d cases that a bench holds", MaxEpisodes)
	}
	for _, level := range levels {
		for _, seed := range seeds {
			c, err := caseOf(r, seed, int(level))
			if err != nil {
				return nil, err
			}
			cases = append(cases, c)
		}
	}
	return cases, nil
}

// numbers reads what an entry gives alone, in a list, or both.
func numbers(what string, one Number, list []Number, least, most int64) ([]int64, error) {
	if one != "" {
		list = append([]Number{one}, list...)
	}
	values := make([]int64, len(list))
	for i, number := range list {
		value, err := strconv.ParseInt(string(number), 10, 64)
		if err != nil || value < least || value > most {
			return nil, fmt.Errorf("%s %.40q is not a whole number from %d to %d", what, number, least, most)
		}
		values[i] = value
	}
	return values, nil
}

// A Number is a whole number's digits. It is also read from a string, and from
// what tools that hold numbers as floats write, such as 7.0.
type Number string

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

// UnmarshalJSON takes any value, so that its reader can say where a wrong one is.
func (n *Number) UnmarshalJSON(text []byte) error {
	if string(text) != "null" {
		*n = Number(strings.TrimSuffix(strings.Trim(string(text), `"`), ".0"))
	}
	return nil
}
