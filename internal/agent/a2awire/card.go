// Package a2awire is the client's side of A2A 0.3 and 1.0: it reads a card,
// sends a message by any binding, and puts the reply together. The official SDK
// writes every request. Replies are read here, since real servers mix the two
// versions' spellings and write fields that we never use in forms that the SDK
// refuses. The package retries nothing, and knows nothing of what a reply means.
package a2awire

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The bindings and versions that are spoken.
const (
	JSONRPC = "JSONRPC"
	REST    = "HTTP+JSON"
	GRPC    = "GRPC"

	Current  = "1.0"
	Previous = "0.3"
)

// A Route is one way to send an agent a message.
type Route struct {
	// URL is http:// or https://, for gRPC too, where it says whether to use TLS.
	URL              string
	Binding, Version string
	Tenant           string
	Stream           bool
}

// A Card is what a client needs of an agent's card.
type Card struct {
	// Routes are in the order in which to try them. Cards often claim a stream or
	// a version that their server lacks, so the alternatives follow the claims.
	Routes []Route
	// TakesJSON says that the agent asks for data parts.
	TakesJSON bool
	// Raw is the card as it was served.
	Raw jsontext.Value
}

// CardPlaces returns where to look for the card, given its own URL, the agent's
// or the host's. Before version 0.3 a card was called agent.json.
func CardPlaces(given *url.URL) []string {
	if strings.HasSuffix(given.Path, ".json") {
		return []string{given.String()}
	}
	root := *given
	root.Path, root.RawPath = "/", ""
	var places []string
	for _, base := range []*url.URL{given, &root} {
		for _, name := range []string{"agent-card.json", "agent.json"} {
			if place := base.JoinPath(".well-known", name).String(); !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	return append(places, given.String())
}

// An offer is an interface as a card of either version lists it.
type offer struct {
	URL, ProtocolBinding, Transport, ProtocolVersion, Tenant string
}

// ReadCard reads the card that was served at place.
func ReadCard(body []byte, place *url.URL) (Card, error) {
	var card struct {
		URL, PreferredTransport, ProtocolVersion  string
		SupportedInterfaces, AdditionalInterfaces []offer
		Capabilities, DefaultInputModes           jsontext.Value
	}
	if err := decode(body, &card); err != nil {
		return Card{}, fmt.Errorf("it is no agent card: %w", err)
	}
	// A hand-made card may have these in any shape, and is usable without them.
	var capabilities struct{ Streaming bool }
	var modes []string
	_, _ = decode(card.Capabilities, &capabilities), decode(card.DefaultInputModes, &modes)

	var stated []Route
	var unknown []string
	add := func(version string, offers ...offer) {
		for _, o := range offers {
			if route, ok := o.route(cmp.Or(o.ProtocolVersion, version), place); ok {
				stated = append(stated, route)
			} else if o.URL != "" {
				unknown = append(unknown, fmt.Sprintf("%.40s at %.200s", cmp.Or(o.ProtocolBinding, o.Transport, JSONRPC), o.URL))
			}
		}
	}
	add(cmp.Or(card.ProtocolVersion, Current), card.SupportedInterfaces...)
	add(cmp.Or(card.ProtocolVersion, Previous), append([]offer{{URL: card.URL, Transport: card.PreferredTransport}}, card.AdditionalInterfaces...)...)
	switch {
	case len(stated) > 0:
		return Card{withAlternatives(stated, capabilities.Streaming), slices.Contains(modes, "application/json"), body}, nil
	case len(unknown) > 0:
		return Card{}, fmt.Errorf("it offers %s, and no address for JSON-RPC, HTTP+JSON or gRPC", unknown[0])
	}
	return Card{}, errors.New("it has neither supportedInterfaces nor a url")
}

func (o offer) route(version string, place *url.URL) (route Route, ok bool) {
	route = Route{Version: Current, Tenant: o.Tenant}
	if strings.HasPrefix(strings.TrimPrefix(version, "v"), "0") {
		route.Version = Previous
	}
	written := strings.TrimSpace(o.URL)
	switch letters(cmp.Or(o.ProtocolBinding, o.Transport)) {
	case "", "jsonrpc":
		route.Binding = JSONRPC
	case "httpjson", "rest":
		route.Binding = REST
	case "grpc":
		route.Binding, written = GRPC, grpcURL(written, place.Scheme)
	default:
		return route, false
	}
	address, err := place.Parse(written)
	if written == "" || err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return route, false
	}
	// Servers publish the address that they listen on, and this one means "here".
	if net.ParseIP(address.Hostname()).IsUnspecified() {
		address.Host = strings.TrimSuffix(net.JoinHostPort(place.Hostname(), address.Port()), ":")
	}
	route.URL = address.String()
	return route, true
}

// grpcURL gives a gRPC address a scheme. A bare one is as private as its card was.
func grpcURL(address, scheme string) string {
	written, rest, hasScheme := strings.Cut(address, "://")
	switch {
	case !hasScheme:
		rest = address
	case written == "https" || written == "grpcs":
		scheme = "https"
	case written == "http":
		scheme = "http"
	case written != "grpc" && written != "dns":
		return address
	}
	return scheme + "://" + strings.TrimPrefix(rest, "/")
}

// withAlternatives puts HTTP before gRPC and the current version first, and
// otherwise keeps the card's order.
func withAlternatives(stated []Route, streams bool) (routes []Route) {
	const mostStated = 8
	slices.SortStableFunc(stated, func(a, b Route) int {
		if (a.Binding == GRPC) == (b.Binding == GRPC) {
			return cmp.Compare(b.Version, a.Version)
		} else if a.Binding == GRPC {
			return 1
		}
		return -1
	})
	stated = stated[:min(len(stated), mostStated)]
	add := func(route Route) {
		for _, route.Stream = range []bool{streams, false} {
			if !slices.Contains(routes, route) {
				routes = append(routes, route)
			}
		}
	}
	for _, route := range stated {
		add(route)
	}
	for _, route := range stated {
		route.Version = map[string]string{Current: Previous, Previous: Current}[route.Version]
		add(route)
	}
	return routes
}

// letters makes the spellings of a name alike, such as JSON-RPC and JSONRPC.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// decode takes names in camel case and in snake case, as ProtoJSON does.
func decode(text []byte, value any) error {
	return json.Unmarshal(text, value, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
