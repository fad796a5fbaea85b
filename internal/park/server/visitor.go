package server

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// A visitor is where a request comes from and what it asked for, as far as that
// can be believed.
type visitor struct {
	address      netip.Addr
	scheme, host string
	// proxied says that a trusted proxy spoke for the visitor.
	proxied bool
}

// visitorOf reads X-Forwarded-For, -Proto and -Host only if the peer is trusted.
func visitorOf(r *http.Request, trusted []netip.Prefix) visitor {
	v := visitor{address: addressOf(r.RemoteAddr), scheme: "http", host: r.Host}
	trusts := func(address netip.Addr) bool {
		return slices.ContainsFunc(trusted, func(network netip.Prefix) bool { return network.Contains(address) })
	}
	if !trusts(v.address) {
		return v
	}
	// Each proxy adds its peer on the right. What stands left of the first
	// stranger was written by that stranger.
	for hops := strings.Join(r.Header["X-Forwarded-For"], ","); hops != "" && trusts(v.address); {
		comma := strings.LastIndexByte(hops, ',')
		hop := addressOf(strings.TrimSpace(hops[comma+1:]))
		v.proxied = true
		if !hop.IsValid() {
			break
		}
		v.address, hops = hop, hops[:max(comma, 0)]
	}
	if scheme := firstValue(r, "X-Forwarded-Proto"); scheme != "" {
		v.proxied = true
		if strings.EqualFold(scheme, "https") {
			v.scheme = "https"
		}
	}
	if host := firstValue(r, "X-Forwarded-Host"); host != "" && httpguts.ValidHostHeader(host) {
		v.host, v.proxied = host, true
	}
	return v
}

func firstValue(r *http.Request, header string) string {
	first, _, _ := strings.Cut(r.Header.Get(header), ",")
	return strings.TrimSpace(first)
}

// addressOf takes an address with or without a port.
func addressOf(text string) netip.Addr {
	address, _ := netip.ParseAddr(withoutPort(text)) // the zero Addr is in no network
	return address.Unmap().WithZone("")
}

func withoutPort(host string) string {
	if strings.Contains(host, ":") {
		if name, _, err := net.SplitHostPort(host); err == nil {
			return name
		}
	}
	return strings.Trim(host, "[]")
}

// hostname returns a host in the form in which it is compared.
func hostname(host string) string { return strings.TrimSuffix(strings.ToLower(withoutPort(host)), ".") }

// onLoopback takes a host, with or without a port.
func onLoopback(host string) bool {
	return hostname(host) == "localhost" || addressOf(host).IsLoopback()
}
