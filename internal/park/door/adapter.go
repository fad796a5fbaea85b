package door

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/run"
)

// adapterTimeout bounds an adapter's answer to one step. There is no second try.
const adapterTimeout = 15 * time.Second

var errNotLoopback = errors.New("the park calls adapters only at localhost, 127.0.0.1 or [::1]")

type dialer func(ctx context.Context, network, address string) (net.Conn, error)

// RideAdapter has the adapter at address take a whole run, if the site allows adapters.
func (s Site) RideAdapter(ctx context.Context, p *park.Park, start park.Start, address string) (*park.Run, error) {
	if !s.Adapters {
		return nil, park.Errorf(park.CodeBadRequest, "this park does not call local adapters; ride over MCP, A2A or the JSON API instead")
	}
	spec, err := agent.ParseSpec(address)
	// Any other kind of agent would let a visitor run a command, or spend the operator's keys.
	if err != nil || spec.Kind != agent.Adapter {
		return nil, park.Errorf(park.CodeBadRequest, `the adapter's "url" must be an HTTP address on the park's machine, such as http://127.0.0.1:8787/act`)
	}
	// This transport uses no proxy, so what it dials is the adapter itself.
	transport := &http.Transport{DialContext: loopbackOnly(new(net.Dialer).DialContext)}
	defer transport.CloseIdleConnections()
	adapter, err := agent.New(spec, agent.Options{Client: &http.Client{Transport: transport}, Timeout: adapterTimeout, Tries: 1, Environ: []string{}})
	if err != nil {
		return nil, err
	}
	episode := adapter.Begin(nil)
	defer episode.Close()
	start.Mode, start.Agent = run.ModeAdapter, run.Agent{Type: run.AgentExternal, ID: run.Anonymous, URL: spec.String()}
	return p.Ride(ctx, start, episode)
}

// loopbackOnly hands dial nothing but literal loopback addresses. No name is
// looked up, so no name server or hosts file can lead it elsewhere.
func loopbackOnly(dial dialer) dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		if strings.EqualFold(host, "localhost") {
			conn, err := dial(ctx, network, net.JoinHostPort("127.0.0.1", port))
			if err == nil {
				return conn, nil
			}
			if conn, err := dial(ctx, network, net.JoinHostPort("::1", port)); err == nil {
				return conn, nil
			}
			return nil, err
		}
		if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
			return nil, errNotLoopback
		}
		return dial(ctx, network, address)
	}
}
