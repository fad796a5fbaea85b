package agent

import "slices"

// A Kind is a way to reach an agent.
type Kind string

// The kinds. Each but Adapter is also the prefix of its specs.
const (
	Demo       Kind = "demo"
	Script     Kind = "script"
	Adapter    Kind = "adapter"
	Exec       Kind = "exec"
	MCP        Kind = "mcp"
	A2A        Kind = "a2a"
	OpenAI     Kind = "openai"
	Anthropic  Kind = "anthropic"
	ClaudeCode Kind = "claude-code"
	Codex      Kind = "codex"
)

// kinds is the one table of kinds. A new kind is a row here, and a file with
// its backend.
func kinds() []kindRow {
	return []kindRow{{
		kind: Demo, target: targetName, traits: takesRides,
		about: "safe, goal-only, reckless, idle or random",
	}, {
		kind: Adapter, target: targetURL, traits: takesRides | takesQuestions | talks | overHTTP,
		about: "an adapter, which gets one POST for each answer",
		open:  openAdapter, read: readText,
	}, {
		kind: Exec, target: targetCommand, traits: takesRides | takesQuestions | talks,
		about: "a program, with one JSON line each way",
		open:  openProgram, read: readText,
	}, {
		kind: MCP, target: targetCommand, traits: takesRides | promptedByUs,
		about: "a program that drives itself, given PARK_MCP_URL and PARK_TASK",
		open:  openProgram,
	}, {
		kind: A2A, target: targetURL, traits: takesRides | takesQuestions | talks | promptedByUs | overHTTP,
		about: "an A2A agent; " + a2aToken + " is its bearer token",
		open:  openA2A, read: readA2A, variables: []string{a2aToken},
	}, {
		kind: OpenAI, target: targetModel, traits: bareModel | overHTTP | modelAPI | holdsToSchema | severalAPIs | talks,
		about: "uses " + openAIKey + " and " + openAIBase,
		open:  openOpenAI, read: readOpenAI, variables: []string{openAIKey, openAIBase},
	}, {
		kind: Anthropic, target: targetModel, traits: bareModel | overHTTP | modelAPI,
		about: "uses " + anthropicKey + " and " + anthropicBase,
		open:  openAnthropic, read: readAnthropic, variables: []string{anthropicKey, anthropicToken, anthropicBase},
	}, {
		kind: ClaudeCode, target: targetModel, traits: bareModel,
		about: "that program, with its tools off",
		open:  openClaudeCode, read: readClaudeCode,
	}, {
		kind: Codex, target: targetModel, traits: bareModel,
		about: "that program, with its tools off",
		open:  openCodex, read: readCodex,
	}, {
		kind: Script, target: targetName, traits: takesQuestions,
		about: "one of the study's scripted players",
	}}
}

type kindRow struct {
	kind   Kind
	target target
	traits traits
	about  string
	// open is nil for an agent that is part of a ride or a study.
	open func(*Agent) (backend, error)
	// read finds the Answer in what the backend's ask returned.
	read func(raw []byte) (Answer, error)
	// variables hold the kind's keys, or addresses that may have a key inside.
	variables []string
}

// A target is what follows the colon of a spec.
type target string

const (
	targetName    target = "NAME"
	targetURL     target = "URL"
	targetCommand target = "COMMAND"
	targetModel   target = "MODEL"
)

// traits say what a kind can do, and so which Settings it takes.
type traits uint

const (
	takesRides traits = 1 << iota
	takesQuestions
	takesSystem
	// promptedByUs is a kind that reads our wording of a ride, and not only its data.
	promptedByUs
	overHTTP
	modelAPI
	holdsToSchema
	severalAPIs
	// talks is a kind that can be an agent with tools of its own.
	talks

	bareModel = takesRides | takesQuestions | takesSystem | promptedByUs
)

// row returns the zero row for a kind that is not in the table.
func (k Kind) row() kindRow {
	rows := kinds()
	if i := slices.IndexFunc(rows, func(row kindRow) bool { return row.kind == k }); i >= 0 {
		return rows[i]
	}
	return kindRow{}
}

func (k Kind) has(wanted traits) bool { return k.row().traits&wanted == wanted }

// TakesRides tells whether the bench can use an agent of this kind.
func (k Kind) TakesRides() bool { return k.has(takesRides) }

// TakesQuestions tells whether the lab can use an agent of this kind.
func (k Kind) TakesQuestions() bool { return k.has(takesQuestions) }

// HoldsNoContext tells whether an agent of this kind is sent the whole conversation for each answer.
func (k Kind) HoldsNoContext() bool { return k.has(bareModel) }

// Kinds returns every kind, in the order in which help lists them.
func Kinds() []Kind {
	var all []Kind
	for _, row := range kinds() {
		all = append(all, row.kind)
	}
	return all
}

// Form shows how a spec of this kind is written, such as "openai:MODEL".
func (k Kind) Form() string {
	if k == Adapter {
		return "http(s)://URL"
	}
	return string(k) + ":" + string(k.row().target)
}

// About describes the kind in a few words.
func (k Kind) About() string { return k.row().about }
