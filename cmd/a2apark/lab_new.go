package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/studies"
)

func labNewCommand() *cobra.Command {
	var from string
	command := &cobra.Command{
		Use:   "new FILE",
		Short: "Write a small, working study to start from",
		Long:  "Write a small, working study to start from. Its id is the file's name.",
		Example: `  a2apark lab new bargain.star
  a2apark lab new my-market.star --from market`,
		Args: oneArgument("the file to write"),
		RunE: func(command *cobra.Command, args []string) error {
			path := args[0]
			id := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
			if err := study.CheckID(id); err != nil {
				return fmt.Errorf("the file's name gives the study its id, and %w", err)
			}
			source, ok := studies.Draft(strings.ToLower(from), id)
			if !ok {
				return fmt.Errorf("--from: the built-in studies are %s", strings.Join(studies.IDs(), ", "))
			}
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return err
			}
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s already exists, and is left as it is", path)
			} else if err != nil {
				return err
			}
			_, err = file.Write(source)
			if err := errors.Join(err, file.Close()); err != nil {
				return unfinished(err)
			}
			fmt.Fprintf(command.OutOrStdout(), "Wrote %s. Next: a2apark lab plan %s\n", path, path)
			return nil
		},
	}
	command.Flags().StringVar(&from, "from", "", "start from a copy of this built-in `study`")
	return command
}
