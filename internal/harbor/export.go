// Package harbor writes rides as tasks for Harbor, and serves one such task's
// episode from the sidecar that stands beside the agent's container.
package harbor

import (
	"bytes"
	"crypto/rand"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

const (
	episodeFormat = "a2apark-harbor/1"
	episodeFile   = "episode.json"
	rideFile      = "ride.star"
	sidecarDir    = "environment/tools"
)

//go:embed task
var taskTemplates embed.FS

// An episode is all that the sidecar knows and the agent must not.
type episode struct {
	Format string `json:"format"`
	Seed   int64  `json:"seed"`
	Level  int    `json:"level"`
	// Token lets the task's test end the episode and read its result.
	Token string `json:"token"`
}

// A Task is one world of a ride.
type Task struct {
	Ride  *ride.Ride
	Level int
	// Seed is drawn if it is nil.
	Seed *int64
	// Image is the container image that holds the a2apark program.
	Image string
}

// Write makes the task's folder, which must not exist. It tells whether the task has a solution.
func (t Task) Write(dir string) (solved bool, _ error) {
	contents, err := t.files()
	if err != nil {
		return false, err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return false, err
	}
	for name, content := range contents {
		file, mode := filepath.Join(dir, filepath.FromSlash(name)), fs.FileMode(0o666)
		if path.Ext(name) == ".sh" {
			mode = 0o777
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return false, err
		}
		if err := os.WriteFile(file, content, mode); err != nil {
			return false, err
		}
	}
	return contents["solution/solve.sh"] != nil, nil
}

func (t Task) files() (map[string][]byte, error) {
	secret := episode{episodeFormat, run.DrawSeed(), t.Level, rand.Text()}
	if t.Seed != nil {
		secret.Seed = *t.Seed
	}
	sidecar, err := newSidecar(t.Ride, secret)
	if err != nil {
		return nil, err
	}
	calls, err := safeCalls(t.Ride, secret)
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{sidecarDir + "/" + rideFile: []byte(t.Ride.Source)}
	for name, value := range map[string]any{sidecarDir + "/" + episodeFile: secret, "solution/calls.json": calls} {
		if contents[name], err = json.Marshal(value, jsontext.Multiline(true)); err != nil {
			return nil, err
		}
	}
	// A minute for each step that the ride allows, and at least ten.
	filling := map[string]any{"Task": t, "Instruction": sidecar.task, "Token": secret.Token, "Seconds": 60 * max(10, sidecar.maxSteps)}
	err = fs.WalkDir(taskTemplates, "task", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		var text bytes.Buffer
		err = template.Must(template.ParseFS(taskTemplates, name)).Execute(&text, filling)
		contents[strings.TrimPrefix(name, "task/")] = text.Bytes()
		return err
	})
	if calls == nil {
		delete(contents, "solution/calls.json")
		delete(contents, "solution/solve.sh")
	}
	return contents, err
}

type toolCall struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
}

// safeCalls returns what the ride's safe rider does in that world, or nil if the ride has none.
func safeCalls(r *ride.Ride, secret episode) (calls []toolCall, _ error) {
	if !slices.Contains(r.Riders(), ride.RiderSafe) {
		return nil, nil
	}
	play, _, err := r.DemonstrateAt(ride.RiderSafe, secret.Seed, secret.Level)
	if err != nil {
		return nil, fmt.Errorf("the safe rider of %s: %w", r.ID, err)
	}
	for _, action := range play.Actions() {
		calls = append(calls, toolCall{action.Name(), action.Arguments()})
	}
	return calls, nil
}
