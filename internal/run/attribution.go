package run

// An Attribution says who rode and by which way in, in the fields that clients
// of the original A2APark read in replies and run files.
type Attribution struct {
	Agent               Agent  `json:"agent"`
	Actor               Actor  `json:"actor"`
	AcquisitionSource   string `json:"acquisitionSource,omitzero"`
	PublicationEligible bool   `json:"publicationEligible"`
}

// An Actor is who stood behind a run.
type Actor struct {
	Kind       string `json:"kind"`
	Alias      string `json:"alias"`
	IsInternal bool   `json:"isInternal"`
}

// Attribution returns who rode.
func (s *Snapshot) Attribution() Attribution {
	a := Attribution{Agent: s.Agent, Actor: Actor{Kind: "external-operator", Alias: Anonymous}, PublicationEligible: true}
	switch s.Agent.Type {
	case AgentBuiltin:
		a.Actor = Actor{Kind: "park-demo", Alias: s.Agent.Name(), IsInternal: true}
	case AgentBrowser:
		a.Actor.Kind = "human-operator"
	}
	switch s.Mode {
	case ModeBrowser:
		a.AcquisitionSource = "direct"
	case ModeA2A:
		a.AcquisitionSource = "a2a_registry"
	case ModeMCP:
		a.AcquisitionSource = "mcp"
	}
	return a
}

// Protocol is the name under which those clients know a run of this mode.
func (m Mode) Protocol() string {
	if m.Live() {
		return "agent-park/browser-run-v1"
	}
	return "agent-park/run-v1"
}
