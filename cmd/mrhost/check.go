package main

import (
	"github.com/spf13/cobra"

	"github.com/mrhost/mrhost/host"
)

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check [FILE.toml]",
		Short:   "Check a job file, build its modules, and print the plan",
		Example: "  mrhost check jobs.toml",
		Args:    cobra.MaximumNArgs(1),

		ValidArgsFunction: completeJobFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			jobs, err := host.Load(append(args, defaultJobFile)[0])
			if err == nil {
				err = jobs.Check(cmd.Context(), cmd.OutOrStdout())
			}
			if err != nil {
				cmd.PrintErrln(err)
			}
			return statusOf(cmd, jobs != nil, err)
		},
	}
}
