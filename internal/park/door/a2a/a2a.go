// Package a2a is the park's door for the Agent2Agent protocol: JSON-RPC in 0.3
// and 1.0, HTTP+JSON and gRPC.
//
// A message holds one command, and its reply is a Task that is already complete.
// No Task is stored: its id says what it shows, so any replica can rebuild it.
// The door turns commands into park calls and holds no rules.
//
// gRPC is served by the official SDK. The two JSON bindings use only its types:
// its transports refuse what clients commonly leave out, round large numbers, and
// cannot say that a server is busy. The tests ride with the SDK's clients.
package a2a

import (
	"net/http"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

const (
	// basePath takes JSON-RPC, and the paths below it are those of HTTP+JSON.
	basePath = "/a2a"
	grpcPath = "/lf.a2a.v1.A2AService/"

	retryHeader = "Idempotency-Key"

	legacyVersion sdk.ProtocolVersion = "0.3"
)

// Mount adds the door's routes to mux. For gRPC the server must speak HTTP/2.
func Mount(mux *http.ServeMux, p *park.Park, site door.Site) {
	s, card := &service{park: p, log: site.Log}, newCardHandler(p)
	mux.HandleFunc(basePath, s.serveJSONRPC)
	mux.HandleFunc(basePath+"/{$}", s.serveJSONRPC)
	s.mountREST(mux)
	mux.Handle("POST "+grpcPath, newGRPC(s))
	mux.Handle("GET "+cardPath, card)
	mux.Handle("GET /.well-known/agent.json", card)
}

// Serves tells whether a request is for this door, and so is to be refused by Refuse.
func Serves(r *http.Request) bool {
	path := r.URL.Path
	return path == basePath || strings.HasPrefix(path, basePath+"/") || strings.HasPrefix(path, grpcPath)
}

// Refuse answers a request that is not let in, in the form of the binding that it came by.
func Refuse(w http.ResponseWriter, r *http.Request, err error) {
	switch refused := park.AsError(err); {
	case strings.HasPrefix(r.URL.Path, grpcPath):
		refuseGRPC(w, refused)
	case strings.TrimSuffix(r.URL.Path, "/") == basePath:
		refuseJSONRPC(w, door.CallID(w, r), refused)
	default:
		refuseREST(w, r, refused)
	}
}

// askedVersion returns the major and minor numbers of the version that a request names, if any.
func askedVersion(r *http.Request) sdk.ProtocolVersion {
	asked := r.Header.Get("A2a-Version")
	if asked == "" && r.URL.RawQuery != "" {
		asked = r.URL.Query().Get(sdk.SvcParamVersion)
	}
	major, rest, _ := strings.Cut(strings.TrimSpace(asked), ".")
	switch minor, _, _ := strings.Cut(rest, "."); {
	case major == "" && rest == "":
		return ""
	case minor == "":
		return sdk.ProtocolVersion(major + ".0")
	default:
		return sdk.ProtocolVersion(major + "." + minor)
	}
}

// checkVersion takes either version with either dialect: clients often name the
// wrong one or none, and the method or the path shows which they speak.
func checkVersion(r *http.Request) error {
	if asked := askedVersion(r); asked != "" && asked != legacyVersion && asked != sdk.Version {
		return errorf(sdk.ErrVersionNotSupported, "this park speaks A2A %s and %s, not %.20q", legacyVersion, sdk.Version, asked)
	}
	return nil
}
