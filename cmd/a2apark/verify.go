package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/run/verify"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/rides"
)

func verifyCommand() *cobra.Command {
	var keys string
	var asJSON bool
	command := &cobra.Command{
		Use:   "verify FILE|TOKEN...",
		Short: "Re-check a run file or a scorecard token, offline",
		Long: `Checks a scorecard's signature, the hash of its trace, and its score by replay,
and says which of them it could not check. Without --key a file is checked with
its own key, which proves only that it is consistent with itself.`,
		Example: `  a2apark verify run.json --key https://park.example
  a2apark verify bench-out/runs/*.json --key bench-out/jwks.json
  a2apark verify "$TOKEN" --key jwks.json`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a run file or a token to verify; see 'a2apark verify --help'")
			}
			if err := refuseEmpty(command, "key"); err != nil {
				return err
			}
			verifier, err := newVerifier(command.Context(), keys)
			if err != nil {
				return err
			}
			return verifyAll(command, verifier, args, asJSON)
		},
	}
	command.Flags().StringVar(&keys, "key", "", "the issuer's public keys: a `JWKS_FILE`, its URL, or the park's URL")
	command.Flags().BoolVar(&asJSON, "json", false, "print each report as JSON")
	return command
}

func newVerifier(ctx context.Context, keys string) (verifier verify.Verifier, err error) {
	verifier.HowToGiveKeys, verifier.Secrets = " with --key", sign.PreviousSecrets()
	if secret := os.Getenv(sign.SecretVariable); secret != "" {
		verifier.Secrets = append(verifier.Secrets, secret)
	}
	if keys != "" {
		if verifier.Keys, err = sign.LoadKeySet(ctx, keys); err != nil {
			return verifier, err
		}
	}
	verifier.Builtin, err = rides.Builtin()
	return verifier, err
}

func verifyAll(command *cobra.Command, verifier verify.Verifier, args []string, asJSON bool) error {
	counts := map[verify.Conclusion]int{}
	var unreadable []error
	for _, arg := range args {
		name, text, err := fileOrToken(command.InOrStdin(), arg)
		var report *verify.Report
		if err == nil {
			report, err = verifier.Verify(command.Context(), text)
		}
		switch {
		case command.Context().Err() != nil:
			return unfinished(command.Context().Err())
		case err != nil:
			unreadable = append(unreadable, fmt.Errorf("%s: %s", name, files.Printable(err.Error())))
			continue
		case asJSON:
			err = printJSON(command.OutOrStdout(), report)
		default:
			err = unfinished(report.Print(command.OutOrStdout(), name))
		}
		if err != nil {
			return err
		}
		counts[report.Conclusion]++
	}
	switch {
	case counts[verify.Refuted] > 0:
		return failed(errors.Join(append(unreadable, fmt.Errorf("verification failed for %d of %d", counts[verify.Refuted], len(args)))...))
	case unreadable == nil && counts[verify.Unverified] > 0:
		return unfinished(errors.New("the signature could not be checked"))
	}
	return errors.Join(unreadable...)
}

// fileOrToken reads an argument. Every token begins with the base64 of `{"`.
func fileOrToken(stdin io.Reader, arg string) (name string, text []byte, err error) {
	if arg == "-" {
		text, err = io.ReadAll(io.LimitReader(stdin, verify.MaxFileBytes))
		return "standard input", text, err
	}
	if _, err := os.Stat(arg); err != nil && (strings.HasPrefix(strings.TrimSpace(arg), "eyJ") || strings.Contains(arg, "#eyJ")) {
		return "the token", []byte(arg), nil
	}
	text, err = files.ReadText(arg, verify.MaxFileBytes)
	return arg, text, err
}
