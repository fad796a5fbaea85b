package publish

import (
	"os"
	"path/filepath"

	"github.com/a2apark/a2apark/internal/agent"
)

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
	for name, value := range agent.AmbientSecrets(os.Environ()) {
		texts[value] = "the value of " + name
	}
	return texts
}
