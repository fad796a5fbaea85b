package publish

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// shortestKey keeps a word that a local server takes as its key from counting as one.
const shortestKey = 16

var secretName = regexp.MustCompile(`(?i)(KEY|TOKEN|SECRETS?|PASSWORD)$`)

// LocalTexts returns what this machine knows that no package should, for
// Options.Private: the paths of the run, of the working folder and of the home,
// and the values of the variables that are named like secrets.
func LocalTexts(dir string) map[string]string {
	texts := map[string]string{}
	home, _ := os.UserHomeDir()
	for _, place := range [][2]string{{dir, "the path of the run"}, {".", "the path of the working folder"}, {home, "the path of your home folder"}} {
		path, err := filepath.Abs(place[0])
		// A folder just under the root, such as /workspace, is a word that says nothing of anyone.
		if parent := filepath.Dir(path); err == nil && place[0] != "" && parent != filepath.Dir(parent) {
			texts[path] = place[1]
		}
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); len(value) >= shortestKey && secretName.MatchString(name) {
			texts[value] = "the value of " + name
		}
	}
	return texts
}
