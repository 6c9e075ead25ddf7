package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

const defaultJobFile = "jobs.toml"

// addJobFlags adds the flags that change what a job does.
func addJobFlags(cmd *cobra.Command, params, input *[]string) {
	cmd.Flags().StringArrayVar(params, "param", nil, "give the modules a param, as `NAME=VALUE` (repeatable)")
	cmd.Flags().StringArrayVar(input, "input", nil, "read this `PATH` (file, folder or glob) in place of the job's input (repeatable)")
	completeFlag(cmd, "param")
}

// jobFileAndNames reads the arguments [FILE.toml] [JOB...].
func jobFileAndNames(args []string) (file string, names []string) {
	if len(args) > 0 && isJobFile(args[0]) {
		return args[0], args[1:]
	}
	return defaultJobFile, args
}

func isJobFile(name string) bool { return strings.EqualFold(filepath.Ext(name), ".toml") }

func parseParams(flags []string) (map[string]string, error) {
	params := map[string]string{}
	for _, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		if !ok {
			return nil, fmt.Errorf("--param %q has no value: write it as NAME=VALUE", flag)
		}
		params[name] = value
	}
	return params, nil
}

// oneArg accepts exactly one argument, and otherwise says what that is.
func oneArg(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one argument: %s", cmd.Name(), what)
		}
		return nil
	}
}
