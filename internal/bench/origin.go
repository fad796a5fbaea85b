package bench

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
)

// CurrentCommit returns the commit that is checked out in the working directory,
// or else the one that a CI job names, or else "".
func CurrentCommit(ctx context.Context) string {
	// Outside a repository, or with no git, there is no output.
	head, _ := exec.CommandContext(ctx, "git", "rev-parse", "--verify", "--quiet", "HEAD").Output()
	return cmp.Or(strings.TrimSpace(string(head)), os.Getenv("GITHUB_SHA"), os.Getenv("CI_COMMIT_SHA"))
}
