package server

import (
	"cmp"
	"fmt"
	"net/mail"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func list(name string) []string {
	return strings.FieldsFunc(os.Getenv(name), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// A reader reads variables, and collects what is wrong with them.
type reader struct {
	errors   []error
	warnings []string
}

func (r *reader) refuse(name, value, want string) {
	r.errors = append(r.errors, fmt.Errorf("%s is %.80q, and must be %s", name, value, want))
}

func (r *reader) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func (r *reader) number(name, flag string, fallback, most int) int {
	text := cmp.Or(flag, variable(name))
	if text == "" {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > most {
		if flag != "" {
			name = "--" + strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, "PARK_"), "_", "-"))
		}
		r.refuse(name, text, fmt.Sprintf("a whole number up to %d, or 0 for no limit", most))
	}
	return n
}

// choice returns the first choice unless the variable names another.
func (r *reader) choice(name string, choices ...string) string {
	value := strings.ToLower(variable(name))
	if slices.Contains(choices, value) {
		return value
	}
	if value != "" {
		r.refuse(name, value, "one of "+strings.Join(choices, ", "))
	}
	return choices[0]
}

// origin passes over a value that is no origin, as the original's deployments expect.
func (r *reader) origin(name string) string {
	value := variable(name)
	parsed, err := url.Parse(value)
	if err == nil && parsed.Scheme == "https" && parsed.Hostname() != "" && parsed.User == nil &&
		strings.Trim(parsed.Path, "/")+parsed.RawQuery+parsed.Fragment == "" {
		return "https://" + strings.TrimSuffix(strings.ToLower(parsed.Host), ":443")
	}
	if value != "" {
		r.warn("%s is ignored: it must be https:// and a host, with no path, query or fragment", name)
	}
	return ""
}

func (r *reader) link(name, fallback string) string {
	value := cmp.Or(variable(name), fallback)
	if !isWebAddress(value) {
		r.refuse(name, value, "an https:// or http:// address")
	}
	return value
}

// contact takes an email address or a web page, and returns a link.
func (r *reader) contact(name string) string {
	value := variable(name)
	if value == "" {
		return ""
	}
	if mailbox, err := mail.ParseAddress(strings.TrimPrefix(value, "mailto:")); err == nil {
		return "mailto:" + mailbox.Address
	}
	if !isWebAddress(value) {
		r.refuse(name, value, "an email address, or an https:// or http:// address")
	}
	return value
}

func isWebAddress(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}

func (r *reader) networks(name string) (networks []netip.Prefix) {
	for _, value := range list(name) {
		network, err := netip.ParsePrefix(value)
		if address, single := netip.ParseAddr(value); single == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			r.refuse(name, value, "addresses or networks between commas, such as 127.0.0.1,10.0.0.0/8")
		}
		networks = append(networks, network)
	}
	return networks
}

func (r *reader) redirectHosts(origin string) []string {
	const name = "CANONICAL_REDIRECT_HOSTS"
	hosts := list(name)
	if origin == "" {
		if len(hosts) > 0 {
			r.warn("%s is ignored without CANONICAL_ORIGIN", name)
		}
		return nil
	}
	for i, host := range hosts {
		hosts[i] = hostname(host)
		if strings.Contains(host, "/") {
			r.refuse(name, host, "host names between commas, with no https://")
		}
	}
	own := hostname(strings.TrimPrefix(origin, "https://"))
	return slices.DeleteFunc(append(hosts, "www."+own), func(host string) bool { return host == own })
}
