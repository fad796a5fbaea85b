package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/folder"
	"github.com/a2apark/a2apark/internal/lab/publish"
	"github.com/a2apark/a2apark/internal/sign"
)

func labPublishCommand() *cobra.Command {
	var reader labAuditFlags
	var options publish.Options
	var out string
	var asJSON bool
	command := &cobra.Command{
		Use:   "publish DIR --out ZIP",
		Short: "Pack a run into a signed zip that a stranger can check offline",
		Long: `Audit a run, and pack its design and logs byte for byte, with the answers, the report, a README and
verify.py. It leaves out private/, and uploads nothing. The same run always gives the same zip.`,
		Example: `  a2apark lab publish DIR --out evidence.zip
  a2apark lab publish DIR --out damaged.zip --allow-mismatches`,
		Args: oneArgument("the run's folder"),
		RunE: func(command *cobra.Command, args []string) error {
			if info, err := os.Stat(out); out == "" || err == nil && !info.Mode().IsRegular() {
				return errors.New("name the file to write with --out, as in --out evidence.zip")
			}
			archive, err := packLabRun(command, args[0], &reader, options)
			switch {
			case errors.Is(err, publish.ErrMismatches):
				return failed(fmt.Errorf("%w\nSee 'a2apark lab audit'. To publish the run as it is, add --allow-mismatches", err))
			case errors.Is(err, publish.ErrPrivateText):
				return failed(fmt.Errorf("%w\nIf you have read it and it is harmless, add --allow-private-text", err))
			case err != nil:
				return err
			}
			if err := replaceWithZip(out, archive); err != nil {
				return err
			}
			if asJSON {
				return printJSON(command.OutOrStdout(), map[string]any{"file": out, "bytes": len(archive), "sha256": audit.Hash(archive)})
			}
			fmt.Fprintf(command.OutOrStdout(), "Wrote %s (%d KB)\nSHA-256 %s\nTo check it, unpack it into an empty folder and run: python3 -I verify.py\n",
				out, len(archive)/1000, audit.Hash(archive))
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&out, "out", "", "the `ZIP` file to write")
	flags.BoolVar(&options.AllowMismatches, "allow-mismatches", false, "publish a run that fails its audit; the package says so")
	flags.BoolVar(&options.AllowPrivateText, "allow-private-text", false, "publish although a file holds a local path, a key, or an agent's address or id")
	flags.BoolVar(&asJSON, "json", false, "print the zip's name, size and hash as JSON")
	reader.addLimits(command)
	return command
}

func packLabRun(command *cobra.Command, dir string, reader *labAuditFlags, options publish.Options) ([]byte, error) {
	run, err := folder.Open(dir)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	evidence, err := reader.audit(command, dir, true)
	if err != nil {
		return nil, err
	}
	if run.Changed() {
		return nil, unfinished(fmt.Errorf("%s changed during the audit; wait until its run has ended", dir))
	}
	secret, err := sign.UserSecret()
	if err != nil {
		return nil, err
	}
	if options.Key, err = sign.NewKey(secret); err != nil {
		return nil, err
	}
	options.Private = publish.LocalTexts(dir)
	var archive bytes.Buffer
	err = publish.Write(command.Context(), &archive, run, evidence, options)
	if command.Context().Err() != nil {
		err = unfinished(command.Context().Err())
	}
	return archive.Bytes(), err
}

// replaceWithZip writes path whole or not at all, and over nothing but another zip.
func replaceWithZip(path string, archive []byte) error {
	if old, err := os.Open(path); err == nil {
		start := make([]byte, 2)
		n, _ := old.Read(start)
		old.Close()
		if n > 0 && string(start) != "PK" {
			return fmt.Errorf("%s exists and is no zip; name another file", path)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return unfinished(err)
	}
	return unfinished(files.WriteFile(path, archive, files.Options{}))
}
