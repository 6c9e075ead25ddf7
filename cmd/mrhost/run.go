package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mrhost/mrhost/host"
)

type runFlags struct {
	host.Options
	params               []string
	quiet, verbose, json bool
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [FILE.toml] [JOB...]",
		Short: "Run the jobs of a job file",
		Long:  "Run the jobs of a job file (default jobs.toml), or those named and the jobs that they read from.",
		Example: `  mrhost run
  mrhost run jobs.toml wordcount --input 'logs/*.gz' --output out/logs`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.IntVar(&f.Workers, "workers", 0, "use `N` worker processes (default: one for each core)")
	addJobFlags(cmd, &f.params, &f.Input)
	flags.StringVar(&f.Output, "output", "", "write to this `FOLDER` in place of the job's")
	flags.StringVar(&f.WorkDir, "work-dir", "", "keep spills in this `FOLDER` (default: .mrhost beside the job file)")
	flags.BoolVar(&f.Force, "force", false, "do all work again, even that which is up to date")
	flags.StringVar(&f.On, "on", "", "run the tasks on this `ENGINE`: kubernetes or slurm")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print only errors and warnings")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "also print all counters, and what the modules log")
	flags.BoolVar(&f.json, "json", false, "print the results as JSON on standard output")
	cmd.MarkFlagsMutuallyExclusive("quiet", "verbose")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	results, err := f.runJobs(cmd, args)
	if results == nil {
		cmd.PrintErrln(err)
	}
	if f.json {
		if err := writeJSON(cmd.OutOrStdout(), results, err); err != nil {
			cmd.PrintErrln("cannot print the results:", err)
			return jobFailed
		}
	}
	return statusOf(cmd, results != nil, err)
}

func (f *runFlags) runJobs(cmd *cobra.Command, args []string) ([]host.Result, error) {
	switch changed := cmd.Flags().Changed; {
	case changed("workers") && f.Workers < 1:
		return nil, errors.New("--workers must be 1 or more")
	case changed("output") && f.Output == "", changed("work-dir") && f.WorkDir == "":
		return nil, errors.New("--output and --work-dir each need the path of a folder")
	}
	file, names := jobFileAndNames(args)
	params, err := parseParams(f.params)
	if err != nil {
		return nil, err
	}
	f.Jobs, f.Params = names, params
	f.Finished = func(r host.Result) { cmd.PrintErr(summary(r, f.quiet, f.verbose)) }
	if f.Stdin = cmd.InOrStdin(); !f.json {
		f.Stdout = stoppable{cmd}
	}
	if f.verbose {
		f.Log = cmd.ErrOrStderr()
	}

	jobs, err := host.Load(file)
	if err != nil {
		return nil, err
	}
	return jobs.Run(cmd.Context(), f.Options)
}
