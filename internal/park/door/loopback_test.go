package door

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
)

// The dialer here only takes notes: nothing is connected to or looked up.
func TestOnlyLiteralLoopbackAddressesAreDialled(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1:8787":              "127.0.0.1:8787",
		"[::1]:8787":                  "[::1]:8787",
		"LOCALHOST:8787":              "127.0.0.1:8787 [::1]:8787",
		"192.0.2.1:80":                "",
		"[2001:db8::1]:80":            "",
		"[::ffff:192.0.2.1]:80":       "",
		"0.0.0.0:8787":                "",
		":8787":                       "",
		"2130706433:8787":             "",
		"localhost.example.test:8787": "",
		"127.0.0.1.example.test:8787": "",
	} {
		var dialled []string
		_, err := loopbackOnly(func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = append(dialled, address)
			return nil, errors.New("nobody is there")
		})(t.Context(), "tcp", address)
		if got := strings.Join(dialled, " "); got != want || errors.Is(err, errNotLoopback) != (want == "") {
			t.Errorf("%s: dialled %q and got %v, want %q", address, got, err, want)
		}
	}
}
