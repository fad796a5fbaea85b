package audit

import (
	"context"
	"errors"
	"time"

	"github.com/a2apark/a2apark/internal/confine"
	"github.com/a2apark/a2apark/internal/lab/folder"
)

// DefaultMemoryMB is the memory that a confined audit may use.
const DefaultMemoryMB = 2048

type request struct {
	Dir     string
	Options Options
}

// Job is the child's side of Confined.
var Job = confine.Job[request, *Evidence]{Name: "audit", Do: func(ctx context.Context, asked request) (*Evidence, error) {
	evidence, err := Run(ctx, asked.Dir, asked.Options)
	if err != nil {
		return nil, errors.New(printable(err.Error()))
	}
	return evidence, nil
}}

// Confined is Run in a child process, so that no study, schema or log can take
// more than limits. A limit of no time stands for a minute, and a second more
// for each MiB in the folder, up to an hour.
func Confined(ctx context.Context, dir string, options Options, limits confine.Limits) (*Evidence, error) {
	if limits.Time == 0 {
		files, err := folder.Open(dir)
		if err != nil {
			return nil, err
		}
		var size int64
		for _, name := range files.Names("") {
			size += files.Size(name)
		}
		limits.Time = time.Duration(min(60+size>>20, 3600)) * time.Second
		files.Close()
	}
	return Job.Run(ctx, limits, request{dir, options})
}
