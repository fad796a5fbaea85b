package playthrough

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
)

// An argument is name=value or a value alone. Only double quotes group words,
// since an apostrophe is common in what a player has to say.
var argumentPattern = regexp.MustCompile(`(?:(\w+)=)?("(?:\\.|[^"\\])*"|\S+)`)

// ParseLine reads an action as JSON, or as a person types it: the type, and then
// its arguments by name or in order, with commas between the items of a list.
// Values stay strings, which the engine reads as it does any client's. In
// engine 2 the arguments may also be one JSON object, and prose is taken as typed.
func ParseLine(r *ride.Ride, line string) (ride.Action, error) {
	line = strings.TrimSpace(line)
	if r.Engine > 1 && strings.HasPrefix(line, "{") {
		return ride.RecordedAction([]byte(line))
	}
	if line == "" || line[0] == '{' || line[0] == '"' {
		return ride.ParseAction([]byte(line))
	}
	actionType := strings.Fields(line)[0]
	spec := r.Action(actionType)
	if spec == nil {
		return ride.Action{}, fmt.Errorf("there is no action %.40q; 'help' lists them", actionType)
	}
	switch rest := strings.TrimSpace(line[len(actionType):]); {
	case spec.Prose:
		return r.Say(rest), nil
	case r.Engine > 1 && strings.HasPrefix(rest, "{"):
		return r.Call(spec.Type, []byte(rest))
	}
	names := spec.Arguments.PropertyOrder
	arguments := map[string]any{}
	for _, match := range argumentPattern.FindAllStringSubmatch(line[len(actionType):], -1) {
		i := slices.IndexFunc(names, func(name string) bool {
			return strings.EqualFold(name, match[1]) || match[1] == "" && arguments[name] == nil
		})
		if i < 0 {
			return ride.Action{}, fmt.Errorf("%s has no place for %.40q; it takes (%s), and words that belong together go in double quotes",
				spec.Type, match[0], strings.Join(names, ", "))
		}
		value := match[2]
		if value[0] == '"' && json.Unmarshal([]byte(value), &value, jsontext.AllowInvalidUTF8(true)) != nil {
			return ride.Action{}, fmt.Errorf("%.40s is not a whole string in double quotes", value)
		}
		arguments[names[i]] = value
		if spec.Arguments.Properties[names[i]].Items != nil && !strings.HasPrefix(value, "[") {
			arguments[names[i]] = items(value)
		}
	}
	text, err := json.Marshal(arguments, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return ride.Action{}, err
	}
	return r.Call(spec.Type, text)
}

func items(list string) []string {
	found := []string{}
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			found = append(found, item)
		}
	}
	return found
}
