package audit

import (
	"context"
	"errors"
	"io"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/confine"
	"github.com/a2apark/a2apark/internal/lab/folder"
)

// DefaultMemoryMB is the memory that a confined audit may use.
const DefaultMemoryMB = 2048

type job struct {
	Dir     string
	Options Options
}

type outcome struct {
	Evidence *Evidence
	Error    string
}

// Paths and cut texts need not be UTF-8.
var lenient = jsontext.AllowInvalidUTF8(true)

// Confined is Run in a child process, so that no study, schema or log can take
// more than limits. args name the command that calls Serve. A limit of no time
// stands for a minute, and a second more for each MiB in the folder, up to an hour.
func Confined(ctx context.Context, dir string, options Options, limits confine.Limits, args ...string) (*Evidence, error) {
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
	input, err := jsonv2.Marshal(job{dir, options}, lenient, jsonv2.FormatNilSliceAsNull(true))
	if err != nil {
		return nil, err
	}
	output, err := confine.Run(ctx, limits, input, args...)
	if err != nil {
		return nil, err
	}
	var got outcome
	if err := jsonv2.Unmarshal(output, &got); err != nil {
		return nil, err
	}
	if got.Evidence == nil {
		return nil, errors.New(got.Error)
	}
	return got.Evidence, nil
}

// Serve is the child's side of Confined.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	if err := confine.Enter(); err != nil {
		return err
	}
	var work job
	if err := jsonv2.UnmarshalRead(in, &work); err != nil {
		return err
	}
	var result outcome
	var err error
	if result.Evidence, err = Run(ctx, work.Dir, work.Options); err != nil {
		result.Error = printable(err.Error())
	}
	return jsonv2.MarshalWrite(out, result, lenient)
}
