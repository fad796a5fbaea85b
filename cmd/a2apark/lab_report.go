package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/report"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/script"
)

func labReportCommand() *cobra.Command {
	var reader labAuditFlags
	var out string
	var asJSON, pool bool
	command := &cobra.Command{
		Use:   "report DIR...",
		Short: "Audit runs, and write a page to read and tables to analyse",
		Long: `Audit runs or unpacked packages, and write report.html, which opens from disk, with CSV and JSON
beside it. If an audit finds a mismatch the report is still written, says so, and the exit code is 1.
Runs with the same study, models and settings are pooled. Any others are compared, as the factor run.`,
		Example: `  a2apark lab report DIR
  a2apark lab report DIR --key jwks.json --out my-report
  a2apark lab report monday tuesday --measures more.star --out both`,
		RunE: func(command *cobra.Command, dirs []string) error {
			switch {
			case len(dirs) == 0:
				return errors.New("name the run's folder; see 'a2apark lab report --help'")
			case len(dirs) > 1 && out == "":
				return errors.New("name a folder for the report of several runs with --out")
			}
			runs, err := auditAll(command, &reader, dirs)
			if err != nil {
				return err
			}
			if out == "" && runs[0].Result.Package {
				return errors.New("a package must stay as it was signed; name a folder outside it with --out")
			} else if out == "" {
				out = filepath.Join(dirs[0], audit.ReportDir)
			}
			if old, err := os.ReadFile(filepath.Join(out, report.DataFile)); err == nil && !report.IsAnalysis(old) {
				return fmt.Errorf("%s holds a %s that is not the lab's, and would be replaced; choose another --out", out, report.DataFile)
			}
			analysis, err := report.AnalyseAll(runs, pool)
			if err != nil {
				return err
			}
			if err := writeLabReport(analysis, out); err != nil {
				return unfinished(err)
			}
			if asJSON {
				return errors.Join(printJSON(command.OutOrStdout(), analysis), reportVerdict(analysis, runs))
			}
			for _, line := range append(analysis.Lines(), "The report is "+filepath.Join(out, report.PageFile)) {
				fmt.Fprintln(command.OutOrStdout(), files.Printable(line))
			}
			return reportVerdict(analysis, runs)
		},
	}
	command.Flags().StringVar(&out, "out", "", "the `folder` to write to (default: DIR/report)")
	command.Flags().StringVar(&reader.laterName, "measures", "", "add the measures in this Starlark `FILE`, labelled exploratory")
	command.Flags().BoolVar(&pool, "pool", false, "pool all the runs: you vouch that their agents were the same")
	command.Flags().BoolVar(&asJSON, "json", false, "print report.json too")
	reader.addTrust(command)
	reader.addLimits(command)
	return command
}

// auditAll names each run by its folder, or by its whole path if another has the same name.
func auditAll(command *cobra.Command, reader *labAuditFlags, dirs []string) ([]report.Run, error) {
	if path := reader.laterName; path != "" {
		err := script.FromFile(path, func(source []byte, folder fs.FS) (err error) {
			_, reader.later, err = study.LinkAnalysis(path, source, folder)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("--measures: %w", err)
		}
	}
	runs, named := make([]report.Run, len(dirs)), map[string]int{}
	for _, dir := range dirs {
		named[filepath.Base(dir)]++
	}
	for i, dir := range dirs {
		if runs[i].Name = filepath.Base(dir); named[runs[i].Name] > 1 {
			runs[i].Name = filepath.Clean(dir)
		}
		var err error
		if runs[i].Evidence, err = reader.audit(command, dir, true); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// reportVerdict puts a failed audit before a run that is merely unfinished.
func reportVerdict(analysis *report.Analysis, runs []report.Run) (err error) {
	if analysis.StrayFork != "" {
		return failed(fmt.Errorf("the past of %s is not its parent's", files.Printable(analysis.StrayFork)))
	}
	for _, run := range runs {
		if run.Result.Verdict == audit.Unsound {
			return auditVerdict(run.Result)
		}
		err = cmp.Or(err, auditVerdict(run.Result))
	}
	return err
}

func writeLabReport(analysis *report.Analysis, out string) error {
	pages, err := analysis.Files()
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
