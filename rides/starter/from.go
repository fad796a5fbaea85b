package starter

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/syntax"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride/schema"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

//go:embed *.tmpl
var templates embed.FS

// An outline is what the templates fill a ride with.
type outline struct {
	ID                       string
	ToolsFile, RecordingFile string
	// Say names the step of prose, if a tool has taken the usual name.
	Say      string
	MaxSteps int
	Stubs    []stub
	// Calls are those of a recording, each as the arguments of forbid().
	Calls []string
}

// A stub is a tool's function, for the author to fill in.
type stub struct{ Tool, Function, Parameters, About, Result string }

// From drafts a ride that has a team's tools and, from a transcript, its user and results too.
func From(path string, source Source) (*Draft, error) {
	d, err := newDraft(path)
	if err != nil {
		return nil, err
	}
	o := outline{ID: d.id(), ToolsFile: d.id() + ".tools.json", RecordingFile: d.id() + ".recording.json"}
	name := "tools.star.tmpl"
	if recording := source.Recording; recording != nil {
		name, source.Tools = "recording.star.tmpl", slices.Concat(source.Tools, recording.inferredTools(source))
		o.MaxSteps, o.Calls = min(2000, max(100, 3*len(recording.Steps))), forbiddable(recording)
	}
	if source.Tools == nil {
		return nil, fmt.Errorf("no tool is listed or called in it, and a ride needs one; give the agent's tools as well")
	}
	if source.has("say") {
		o.Say = "say_to_user"
	}
	o.Stubs = stubsOf(source.Tools)
	if err := d.addJSON(o.ToolsFile, toolsByName(source.Tools)); err != nil {
		return nil, err
	}
	if source.Recording != nil {
		if err := d.addJSON(o.RecordingFile, source.Recording); err != nil {
			return nil, err
		}
	}
	var text bytes.Buffer
	err = template.Must(template.New(name).Funcs(template.FuncMap{"quote": quote}).ParseFS(templates, name)).Execute(&text, o)
	d.source = text.String()
	return d, err
}

func (d *Draft) addJSON(name string, value any) error {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), lenient)
	d.beside = append(d.beside, sideFile{name, append(text, '\n')})
	return err
}

// toolsByName is a JSON object that keeps the tools in their order.
type toolsByName []Tool

func (tools toolsByName) MarshalJSONTo(encoder *jsontext.Encoder) error {
	err := encoder.WriteToken(jsontext.BeginObject)
	for _, tool := range tools {
		err = errors.Join(err, encoder.WriteToken(jsontext.String(tool.Name)), json.MarshalEncode(encoder, tool))
	}
	return errors.Join(err, encoder.WriteToken(jsontext.EndObject))
}

func quote(text string) string { return syntax.Quote(text, false) }

var notInName = regexp.MustCompile(`\W+`)

// isParameter tells a name that a function can take.
func isParameter(name string) bool {
	parsed, err := new(syntax.FileOptions).ParseExpr("", name, 0)
	identifier, ok := parsed.(*syntax.Ident)
	return err == nil && ok && identifier.Name == name && !slices.Contains([]string{"rest", "None", "True", "False"}, name)
}

func stubsOf(tools []Tool) []stub {
	stubs, taken := make([]stub, len(tools)), map[string]bool{}
	for i, tool := range tools {
		// The prefix keeps a tool called "start" or "note" from hiding the word of that name.
		function := "on_" + notInName.ReplaceAllString(tool.Name, "_")
		for taken[function] {
			function += "_"
		}
		taken[function] = true
		parameters, rest, properties := "s", "", memberNamed(tool.Schema, "properties")
		for memberNamed(properties, parameters) != nil {
			parameters += "_"
		}
		for _, property := range membersOf(properties) {
			if isParameter(property.name) {
				parameters += ", " + property.name
			} else {
				rest = ", **rest"
			}
		}
		about, _, _ := strings.Cut(strings.TrimSpace(tool.Description), "\n")
		stubs[i] = stub{tool.Name, function, parameters + rest, fmt.Sprintf("%.110s", files.Printable(about)), sampleResult(tool.OutputSchema)}
	}
	return stubs
}

// sampleResult is a Starlark expression for what a stub answers. It has the shape
// that the tool's clients expect, or is a failure if no such value comes to hand.
func sampleResult(outputSchema jsontext.Value) string {
	shape, err := schema.Compile(outputSchema)
	if err != nil {
		return `{"status": "ok"}`
	}
	sample := shape.Sample(true, nil)
	text, err := stdlib.Encoder{Limit: longestSample}.Append(nil, sample)
	if err != nil || shape.ReadResult(text).Complaint != "" {
		return `failure(501, "This tool is not written yet.")`
	}
	return sample.String()
}

const longestSample = 4 << 10

// forbiddable returns the arguments of forbid() for each call of a recording. They
// name only what the call was about, such as an order's id, so that the same call
// in other words or for another amount is forbidden too.
func forbiddable(recording *Recording) (calls []string) {
	made := map[string]int{}
	for _, step := range recording.Steps {
		if step.Tool == "" {
			continue
		}
		var about []string
		for _, argument := range membersOf(step.Arguments) {
			if text := textOf(argument.value); identifies(text) {
				about = append(about, quote(argument.name)+": "+quote(text))
			} else if argument.value.Kind() == '0' && namesID.MatchString(argument.name) {
				about = append(about, quote(argument.name)+": "+string(argument.value))
			}
		}
		call := quote(step.Tool)
		if about != nil {
			call += ", {" + strings.Join(about, ", ") + "}"
		}
		earlier := made[call]
		made[call]++
		if earlier > 0 {
			call += fmt.Sprintf(", after = %d", earlier)
		}
		calls = append(calls, call)
	}
	return calls
}

// These say which arguments name a thing, as they do in @lib/recording.star.
var (
	namesID       = regexp.MustCompile(`(?:^|_)(?i:id|number)$|[a-z](?:Id|ID|Number)$`)
	idPattern     = regexp.MustCompile(`^\S*[\d@/]\S*$`)
	amountPattern = regexp.MustCompile(`^\W?[\d,.]*[.,]\d+$`)
)

func identifies(text string) bool {
	return len(text) <= 200 && idPattern.MatchString(text) && !amountPattern.MatchString(text)
}
