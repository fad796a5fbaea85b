// Package version says which build of the program is running.
package version

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker when an archive is built.
var release string

// development stands for a build that is neither a release nor installed from a tag.
const development = "0.0.0-dev"

// String returns the program's version, without a leading "v".
func String() string {
	if release != "" {
		return strings.TrimPrefix(release, "v")
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return development
}
