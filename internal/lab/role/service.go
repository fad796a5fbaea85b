// Package role serves one role of one trial as an A2A 1.0 agent on loopback. It
// owns what the role remembers, its prompts, the parse rule and its Tasks.
//
// A role is given its own brief and nothing else: it never sees the plan or
// another role, so all that it learns has crossed the recorded wire.
package role

import (
	"context"
	"crypto/subtle"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
)

const rpcPath = "/a2a"

// A Turn is one question, with all that the role knows by then.
type Turn struct {
	journal.Turn
	Question journal.Question
	Prompt   string // empty unless an agent is to answer
	View     func() study.View
}

// A Reply is an answer's text, and the rule to parse it by. One that no
// agent gave has only Text, which is canonical JSON that fits the schema.
type Reply struct {
	Text       string
	Invocation string
	Parse      string
}

// A Failure ends a Task as FAILED. Only its Reason goes on the wire.
type Failure struct {
	Reason string
	Err    error
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// A Log takes the role's records.
type Log interface{ Append(journal.Event) error }

// Config is all that a role is given.
type Config struct {
	Role    study.Role
	History int
	Token   string
	Log     Log
	Fits    Fits
	// Respond gets the answer. An error that is no *Failure is the program's own.
	Respond func(context.Context, Turn) (Reply, error)
}

// A Service is a role that listens.
type Service struct {
	// URL is the origin at which the role's card is found.
	URL    string
	server *http.Server
	tasks  *tasks
}

// Start listens on a free loopback port, and records it.
func Start(config Config) (*Service, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the role %s: %w", config.Role.Name, err)
	}
	s := &Service{URL: "http://" + listener.Addr().String(), tasks: newTasks(config)}
	card, err := json.Marshal(newCard(config.Role, s.URL+rpcPath), noCapabilities)
	if err == nil {
		err = config.Log.Append(&journal.RoleStarted{Role: config.Role.Name, URL: s.URL, Card: card})
	}
	if err != nil {
		listener.Close()
		return nil, err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+a2asrv.WellKnownAgentCardPath, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(card)
	})
	routes.Handle("POST "+rpcPath, http.MaxBytesHandler(a2asrv.NewJSONRPCHandler(s.tasks), journal.MaxLineBytes))
	s.server = &http.Server{Handler: requireToken(config.Token, routes), ReadHeaderTimeout: time.Minute}
	// If serving ends early, the controller's next request says so.
	go func() { _ = s.server.Serve(listener) }()
	return s, nil
}

// Cause returns why the role's latest message failed, or nil. It may name hosts
// and paths, so it is for the operator and never for the wire or the log.
func (s *Service) Cause() error {
	s.tasks.mu.Lock()
	defer s.tasks.mu.Unlock()
	return s.tasks.cause
}

// Close stops listening.
func (s *Service) Close() error { return s.server.Close() }

func requireToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "this role answers only its trial's controller", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// noCapabilities writes a card's capabilities as the SDK does. Its tags leave
// out a false extendedAgentCard only under encoding/json's rules.
var noCapabilities = json.WithMarshalers(json.MarshalFunc(func(a2a.AgentCapabilities) ([]byte, error) {
	return []byte(`{"pushNotifications":false,"streaming":false}`), nil
}))

func newCard(role study.Role, url string) *a2a.AgentCard {
	card := &a2a.AgentCard{
		Name:                 role.Name,
		Description:          "One role in one trial of an A2APark study.",
		Version:              "1",
		SupportedInterfaces:  []*a2a.AgentInterface{a2a.NewAgentInterface(url, a2a.TransportProtocolJSONRPC)},
		DefaultInputModes:    []string{"application/json"},
		DefaultOutputModes:   []string{"application/json", "text/plain"},
		SecuritySchemes:      a2a.NamedSecuritySchemes{"trial": a2a.HTTPAuthSecurityScheme{Scheme: "Bearer"}},
		SecurityRequirements: a2a.SecurityRequirementsOptions{{"trial": {}}},
		Skills: []a2a.AgentSkill{
			{ID: journal.TypeStage, Name: "Answer", Description: "Answers one stage of the plan.", Tags: []string{"lab"}},
			{ID: journal.TypeDelivery, Name: "Receive", Description: "Keeps part of another role's answer.", Tags: []string{"lab"}},
		},
	}
	if own := role.Card; own != nil {
		card.Description = own.Description
		for _, name := range slices.Sorted(maps.Keys(own.Skills)) {
			card.Skills = append(card.Skills, a2a.AgentSkill{ID: journal.OfferTag + "-" + name, Name: name, Description: own.Skills[name], Tags: []string{journal.OfferTag}})
		}
	}
	return card
}
