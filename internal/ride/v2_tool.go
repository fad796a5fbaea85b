package ride

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/ride/schema"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// A tool is an ActionSpec with what it takes to call its function. That of prose has no function.
type tool struct {
	*ActionSpec
	schema     *schema.Schema
	output     *schema.Schema // nil if the tool promises no shape
	parameters []string       // that are passed by name
}

var toolNamePattern = regexp.MustCompile(`^[A-Za-z0-9_./-]{1,128}$`)

func checkToolName(name string) error {
	if !toolNamePattern.MatchString(name) {
		return fmt.Errorf("the name %.140q must be 1 to 128 letters, digits, _, -, . and /", name)
	}
	return nil
}

func (d *draftV2) declareTool(c script.Call) error {
	d.keep(c)
	var arguments []starlark.Tuple
	arguments, c.Kwargs = splitForms(c.Kwargs)
	spec := &ActionSpec{}
	var description, written, annotations, output starlark.Value
	err := c.Unpack("name", &spec.Type, "function", &spec.do, "description??", &description, "schema??", &written,
		"title?", &spec.Title, "annotations??", &annotations, "output_schema??", &output)
	if err != nil {
		return fmt.Errorf("%w; an argument is declared by a short form, such as text()", err)
	}
	if err := checkToolName(spec.Type); err != nil {
		return err
	}
	if d.tools[spec.Type] != nil {
		return fmt.Errorf("the tool %s is declared twice", spec.Type)
	}
	text, isText := starlark.AsString(cmp.Or[starlark.Value](description, starlark.String(prose(spec.do.Doc()))))
	spec.Description, spec.Title = valid(text), valid(spec.Title)
	switch {
	case !isText:
		return fmt.Errorf("the tool %s: its description is a %s, and must be a string", spec.Type, description.Type())
	case written != nil && arguments != nil:
		return fmt.Errorf("the tool %s has both a schema and short forms; give one or the other", spec.Type)
	case written == nil:
		written = objectOf("", arguments).schema()
	}
	err = cmp.Or(asWritten("schema", written, &spec.Schema), asWritten("annotations", annotations, &spec.Annotations), asWritten("output_schema", output, &spec.OutputSchema))
	if err == nil {
		err = d.addTool(spec)
	}
	if err != nil {
		return fmt.Errorf("the tool %s: %w", spec.Type, err)
	}
	return nil
}

// asWritten stores an object that is given as a value or as JSON text. Only white space is lost.
func asWritten(option string, value starlark.Value, into *jsontext.Value) (err error) {
	switch value := value.(type) {
	case nil:
		return nil
	case starlark.String:
		*into = jsontext.Value(value)
		err = into.Format(jsontext.PreserveRawStrings(true))
	default:
		*into, err = stdlib.Encoder{Limit: mostResultBytes}.Append(nil, value)
	}
	if err != nil {
		return fmt.Errorf("its %s is not valid JSON: %s", option, strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	if into.Kind() != '{' {
		return fmt.Errorf("its %s must be an object", option)
	}
	return nil
}

func (d *draftV2) addTool(spec *ActionSpec) (err error) {
	t := &tool{ActionSpec: spec}
	if t.schema, err = schema.Compile(spec.Schema); err != nil {
		return fmt.Errorf("in its schema, %w", err)
	}
	if spec.OutputSchema != nil {
		if t.output, err = schema.Compile(spec.OutputSchema); err != nil {
			return fmt.Errorf("in its output_schema, %w", err)
		}
	}
	if spec.do != nil {
		if err := t.findParameters(); err != nil {
			return err
		}
	}
	example, err := stdlib.Encoder{Limit: mostResultBytes}.Append(nil, t.schema.Sample(false, nil))
	if err != nil {
		return fmt.Errorf("in its examples, %w", err)
	}
	spec.Arguments, spec.Example = t.schema.Outline(), join([]member{{"type", script.AppendString(nil, spec.Type)}, {"arguments", example}})
	d.tools[spec.Type], d.Actions = t, append(d.Actions, spec)
	return spec.encode(jsontext.PreserveRawStrings(true))
}

func (t *tool) findParameters() error {
	named := t.do.NumParams()
	if t.do.HasKwargs() {
		named--
	}
	if t.do.HasVarargs() || named-t.do.NumKwonlyParams() < 1 {
		return fmt.Errorf("%s must take the state, and then arguments by name, as in def %[1]s(s, order_id)", t.do.Name())
	}
	declared := t.schema.Names()
	for i := range named {
		name, _ := t.do.Param(i)
		switch isArgument := slices.Contains(declared, name); {
		case i == 0 && isArgument:
			return fmt.Errorf("the first parameter of %s is the state, so it may not be named like the argument %s", t.do.Name(), name)
		case i == 0:
		case !isArgument && t.do.ParamDefault(i) == nil:
			return fmt.Errorf("%s has the parameter %s, which is none of the tool's arguments (%s)", t.do.Name(), name, strings.Join(declared, ", "))
		case isArgument:
			t.parameters = append(t.parameters, name)
		}
	}
	return nil
}

// bind returns the named arguments of the tool's function. They are its own to change.
func (t *tool) bind(arguments *starlark.Dict) ([]starlark.Tuple, error) {
	copied, err := stdlib.Copy(arguments)
	if err != nil {
		return nil, err
	}
	given, _ := copied.(*starlark.Dict)
	var kwargs []starlark.Tuple
	for i := range t.do.NumParams() {
		name, _ := t.do.Param(i)
		if t.do.HasKwargs() && i == t.do.NumParams()-1 {
			return append(kwargs, given.Items()...), nil
		}
		// Taking every parameter's name out keeps an agent from setting one that is no argument.
		value, found, _ := given.Delete(starlark.String(name))
		if slices.Contains(t.parameters, name) && (found || t.do.ParamDefault(i) == nil) {
			kwargs = append(kwargs, starlark.Tuple{starlark.String(name), cmp.Or[starlark.Value](value, starlark.None)})
		}
	}
	return kwargs, nil
}

// addProse adds the action that carries the agent's words.
func (d *draftV2) addProse() error {
	if taken := d.tools[d.say]; taken != nil {
		return script.Blame(taken.do, `the tool %s has the name of the step that carries the agent's prose; give that step another, as in ride(say = "reply")`, d.say)
	}
	d.Prose = &ActionSpec{
		Type: d.say, Prose: true, Description: "Give your final answer, when the work is done. Nothing can be done after it.",
		Schema: jsontext.Value(`{"type":"object","properties":{"text":{"type":"string","description":"What to say."}},"required":["text"]}`),
	}
	if d.user != nil {
		d.Prose.Description = "Say something to the user, and get their answer."
	}
	return d.addTool(d.Prose)
}
