package main

import "github.com/spf13/cobra"

func labCommand() *cobra.Command {
	command := group("lab", "Run and audit experiments among agents",
		labListCommand(), labNewCommand(), labPlanCommand(), labRunCommand(), labResumeCommand(), labForkCommand(),
		labAuditCommand(), labReportCommand(), labPublishCommand(),
	)
	command.Example = `  a2apark lab list
  a2apark lab plan market --agent openai:MODEL
  a2apark lab run market --agent script:cartel`
	return command
}
