package starter

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride/schema"
)

// A listedTool has the fields of MCP's, OpenAI's and Anthropic's forms.
type listedTool struct {
	Type         string         `json:"type"`
	Function     *listedTool    `json:"function"`
	Name         string         `json:"name"`
	Title        string         `json:"title"`
	Description  string         `json:"description"`
	InputSchema  jsontext.Value `json:"inputSchema"` // and input_schema
	Parameters   jsontext.Value `json:"parameters"`
	OutputSchema jsontext.Value `json:"outputSchema"`
	Annotations  jsontext.Value `json:"annotations"`
}

const noArguments = `{"type":"object","properties":{}}`

func isTool(value jsontext.Value) bool {
	var listed listedTool
	if json.Unmarshal(value, &listed, lenient) != nil {
		return false
	}
	return listed.Function != nil || listed.Name != "" && (listed.InputSchema != nil || listed.Parameters != nil || listed.Type == "function")
}

func readTools(values []jsontext.Value) (tools []Tool, _ error) {
	for i, value := range values {
		var listed listedTool
		if err := json.Unmarshal(value, &listed, lenient); err != nil {
			return nil, fmt.Errorf("tool %d: %w", i+1, misfit(err))
		}
		if listed.Type != "" && listed.Type != "function" && listed.Type != "custom" {
			return nil, fmt.Errorf("tool %d is of the type %.40q, which its vendor runs and a ride cannot; take it out of the list", i+1, listed.Type)
		}
		if listed.Function != nil {
			listed = *listed.Function
		}
		if listed.Name == "" {
			return nil, fmt.Errorf(`tool %d has no "name"`, i+1)
		}
		if slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Name == listed.Name }) {
			return nil, fmt.Errorf("two tools are called %.130q", listed.Name)
		}
		tools = append(tools, Tool{
			Name: listed.Name, Title: listed.Title, Description: listed.Description,
			Schema:       firstGiven(listed.InputSchema, listed.Parameters, jsontext.Value(noArguments)),
			OutputSchema: keptOutputSchema(listed.OutputSchema), Annotations: firstGiven(listed.Annotations),
		})
	}
	return tools, nil
}

// keptOutputSchema leaves out one that a ride cannot hold its results to, such as
// that of a list. A client does without it, and reads the result's text.
func keptOutputSchema(written jsontext.Value) jsontext.Value {
	if _, err := schema.Compile(written); err != nil {
		return nil
	}
	return written
}

// firstGiven passes over a value that is absent, null or an empty object.
func firstGiven(values ...jsontext.Value) jsontext.Value {
	for _, value := range values {
		if value != nil && value.Kind() != 'n' && (value.Kind() != '{' || membersOf(value) != nil) {
			return value
		}
	}
	return nil
}

// A member is a name in a JSON object, and its value.
type member struct {
	name  string
	value jsontext.Value
}

// membersOf returns an object's members in the order in which they were written,
// and nil for any other value.
func membersOf(object jsontext.Value) (members []member) {
	decoder := jsontext.NewDecoder(bytes.NewReader(object), lenient)
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		token, _ := decoder.ReadToken() // it was peeked
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		members = append(members, member{name, value.Clone()})
	}
	return members
}

func memberNamed(object jsontext.Value, name string) jsontext.Value {
	for _, m := range membersOf(object) {
		if m.name == name {
			return m.value
		}
	}
	return nil
}
