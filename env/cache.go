package env

import (
	"fmt"
	"os"
	"path/filepath"
)

// A rideCache loads each ride once, and a ride's file again after an edit, since
// one process may serve a notebook for days.
type rideCache map[string]cachedRide

type cachedRide struct {
	ride  *Ride
	stamp string
}

func (c rideCache) get(name string) (*Ride, error) {
	if cached, ok := c[name]; ok && cached.stamp == stamp(name, cached.ride) {
		return cached.ride, nil
	}
	loaded, err := Load(name)
	if err == nil {
		c[name] = cachedRide{loaded, stamp(name, loaded)}
	}
	return loaded, err
}

// stamp changes whenever one of a ride's files does. It is "" for a built-in ride.
func stamp(name string, r *Ride) string {
	if r.rules.File != name {
		return ""
	}
	var text []byte
	for _, part := range append([]string{filepath.Base(name)}, r.rules.Loads...) {
		if info, err := os.Stat(filepath.Join(filepath.Dir(name), part)); err == nil {
			text = fmt.Appendln(text, part, info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(text)
}
