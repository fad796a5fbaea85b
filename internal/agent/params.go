package agent

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// parseParams reads Settings.Params. Its error is the rest of a sentence that
// begins with the setting, and quotes no value, which may be a secret.
func parseParams(pairs []string) (map[string]jsontext.Value, error) {
	params := map[string]jsontext.Value{}
	for _, pair := range pairs {
		name, text, ok := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		value := jsontext.Value(text)
		switch {
		case !ok || name == "":
			return nil, errors.New("takes NAME=JSON, such as top_p=0.9")
		case value.Compact() != nil || !value.IsValid():
			return nil, fmt.Errorf(`%.40s: the value is not JSON; a string needs its quotes, as in '%.40[1]s="text"'`, name)
		case params[name] != nil:
			return nil, fmt.Errorf("%.40s is given twice", name)
		}
		switch name {
		case "model", "messages", "input", "system", "instructions", "tools", "stream":
			return nil, fmt.Errorf("cannot replace %q, which is part of the test", name)
		}
		params[name] = value
	}
	return params, nil
}

// withParams lays params over a request. Two objects are merged, and null takes
// a field away.
func withParams(request any, params map[string]jsontext.Value) any {
	var fields map[string]jsontext.Value
	if len(params) == 0 || decode([]byte(compact(request)), &fields) != nil || fields == nil {
		return request
	}
	for name, value := range params {
		var members map[string]jsontext.Value
		switch {
		case value.Kind() == 'n':
			delete(fields, name)
		case fields[name].Kind() == '{' && decode(value, &members) == nil:
			fields[name] = jsontext.Value(compact(withParams(fields[name], members)))
		default:
			fields[name] = value
		}
	}
	return fields
}
