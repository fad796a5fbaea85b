package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/report"
)

func labReportCommand() *cobra.Command {
	var reader labAuditFlags
	var out string
	var asJSON bool
	command := &cobra.Command{
		Use:   "report DIR",
		Short: "Audit a run, and write a page to read and tables to analyse",
		Long: `Audit a run or an unpacked package, and write report.html, which opens from disk, with CSV and JSON
beside it. If the audit finds a mismatch the report is still written, says so, and the exit code is 1.`,
		Example: `  a2apark lab report DIR
  a2apark lab report DIR --key jwks.json --out my-report`,
		Args: oneArgument("the run's folder"),
		RunE: func(command *cobra.Command, args []string) error {
			evidence, err := reader.audit(command, args[0], true)
			if err != nil {
				return err
			}
			if out == "" && evidence.Result.Package {
				return errors.New("a package must stay as it was signed; name a folder outside it with --out")
			} else if out == "" {
				out = filepath.Join(args[0], audit.ReportDir)
			}
			if old, err := os.ReadFile(filepath.Join(out, report.DataFile)); err == nil && !report.IsAnalysis(old) {
				return fmt.Errorf("%s holds a %s that is not the lab's, and would be replaced; choose another --out", out, report.DataFile)
			}
			if err := writeLabReport(evidence, out); err != nil {
				return unfinished(err)
			}
			analysis := report.Analyse(evidence)
			if asJSON {
				return errors.Join(printJSON(command.OutOrStdout(), analysis), auditVerdict(evidence.Result))
			}
			for _, line := range append(analysis.Cautions, "Audit: "+evidence.Result.Summary(), "The report is "+filepath.Join(out, report.PageFile)) {
				fmt.Fprintln(command.OutOrStdout(), files.Printable(line))
			}
			return auditVerdict(evidence.Result)
		},
	}
	command.Flags().StringVar(&out, "out", "", "the `folder` to write to (default: DIR/report)")
	command.Flags().BoolVar(&asJSON, "json", false, "print report.json too")
	reader.addTrust(command)
	reader.addLimits(command)
	return command
}

func writeLabReport(evidence *audit.Evidence, out string) error {
	pages, err := report.Files(evidence)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	for name, content := range pages {
		// The name is replaced and not written through: a stranger's archive can make it a link to a log.
		if err := files.WriteFile(filepath.Join(out, name), content, files.Options{}); err != nil {
			return err
		}
	}
	return nil
}
