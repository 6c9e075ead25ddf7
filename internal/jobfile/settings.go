package jobfile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/reduce"
	"github.com/mrhost/mrhost/reader"
)

// maxPartitions is far more part files than one machine has use for.
const maxPartitions = 1_000_000

// A setting checks the TOML value of one key and stores it in a job.
type setting func(j *Job, value any) error

// into makes a setting from a parser and the field that it fills.
func into[T any](field func(*Job) *T, parse func(any) (T, error)) setting {
	return func(j *Job, value any) (err error) {
		*field(j), err = parse(value)
		return err
	}
}

var settings = map[string]setting{
	"name":             into(func(j *Job) *string { return &j.Name }, text),
	"input":            setInput,
	"output":           setOutput,
	"map":              step(func(j *Job) *Step { return &j.Map }),
	"reduce":           step(func(j *Job) *Step { return &j.Reduce }, reduce.Names...),
	"combine":          step(func(j *Job) *Step { return &j.Combine }, combiners...),
	"params":           setParams,
	"format":           into(func(j *Job) *reader.Format { return &j.Format }, format),
	"record_separator": into(func(j *Job) *string { return &j.RecordSeparator }, text),
	"partitions":       into(func(j *Job) *int { return &j.Partitions }, partitions),
	"split_size":       into(func(j *Job) *int64 { return &j.SplitSize }, size(0, 1<<60)),
	"sort_buffer":      into(func(j *Job) *int64 { return &j.SortBuffer }, size(4<<10, 1<<40)),
	"spill_at":         into(func(j *Job) *float64 { return &j.SpillAt }, share),
	"max_record":       into(func(j *Job) *int64 { return &j.MaxRecord }, size(1, 1<<30)),
	"module_memory":    into(func(j *Job) *int64 { return &j.ModuleMemory }, size(64<<10, 1<<60)),
	"timeout":          into(func(j *Job) *time.Duration { return &j.Timeout }, duration),

	// Keys whose features are not built. Some may spell out what mrhost does anyway.
	"output_format":   only("text"),
	"partitioner":     only("hash"),
	"max_bad_records": only(int64(0)),
	"incremental":     only(false),
	"columns":         refused,
	"compress":        refused,
	"encoding":        refused,
	"field_separator": refused,
	"group_fields":    refused,
	"header":          refused,
	"key_fields":      refused,
	"max_emit":        refused,
	"record_size":     refused,
}

func notBuilt(format string, args ...any) *diag.Error {
	return diag.New(format+" is not supported yet in this version of mrhost", args...).Fix("Remove it.")
}

func refused(*Job, any) error { return notBuilt("this key") }

func only(allowed any) setting {
	return func(_ *Job, value any) error {
		if value != allowed {
			return notBuilt("%s", show(value)).Fix("Remove it, or set it to %s.", show(allowed))
		}
		return nil
	}
}

// show describes a TOML value in a message.
func show(value any) string {
	switch v := value.(type) {
	case string:
		return strconv.Quote(v)
	case []any, []map[string]any:
		return "a list"
	case map[string]any:
		return "a table"
	case time.Time:
		return "a date or time"
	}
	return fmt.Sprint(value)
}

func expected(what string, got any) *diag.Error {
	return diag.New("expected %s, not %s", what, show(got))
}

func unknownKey(key string, known []string) error {
	return diag.New("unknown key %q", key).Fix("Did you mean %q?", diag.Nearest(key, known))
}

// under says of which key's value an error speaks.
func under(key string, err error) error {
	e := diag.From(err)
	e.Summary = key + ": " + e.Summary
	return e
}

func text(value any) (string, error) {
	s, ok := value.(string)
	if !ok || s == "" {
		return "", expected("some text", value).Fix("Write it in quotes.")
	}
	return s, nil
}

func localPath(dir string, value any) (Path, error) {
	s, ok := value.(string)
	if !ok {
		return Path{}, expected("a path", value).Fix("Write it in quotes.")
	}
	return NewPath(dir, s)
}

func setOutput(j *Job, value any) (err error) {
	j.Output, err = localPath(j.Dir, value)
	return err
}

func setInput(j *Job, value any) error {
	entries, ok := value.([]any)
	if !ok {
		entries = []any{value}
	} else if len(entries) == 0 {
		return diag.New("the list is empty").Fix("Name at least one file, folder or glob.")
	}
	j.Input = make([]Path, len(entries))
	for i, entry := range entries {
		switch entry.(type) {
		case map[string]any, []map[string]any:
			return notBuilt("a table as an entry").Fix("Name the path alone, and set format for the whole job.")
		}
		var err error
		if j.Input[i], err = localPath(j.Dir, entry); err != nil {
			return err
		}
	}
	return nil
}

func setParams(j *Job, value any) error {
	params, ok := value.(map[string]any)
	if !ok {
		return expected("a table", value).Fix(`Write it as: params = { name = "value" }`)
	}
	return setNestedParams(j, "", params)
}

// setNestedParams undoes TOML's reading of a.b = 1 as a table in a table.
func setNestedParams(j *Job, prefix string, params map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(params)) {
		var err error
		if nested, ok := params[key].(map[string]any); ok {
			err = setNestedParams(j, prefix+key+".", nested)
		} else if value, scalarErr := scalar(params[key]); scalarErr != nil {
			err = under(prefix+key, scalarErr)
		} else {
			err = j.SetParam(prefix+key, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scalar returns a value that modules get as text.
func scalar(value any) (string, error) {
	switch v := value.(type) {
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), nil
	case string, int64, bool:
		return fmt.Sprint(v), nil
	}
	return "", expected("text, a number or a boolean", value).Fix("Write it in quotes.")
}

// SetParam sets a param of this job, and of no job that it was copied from.
func (j *Job) SetParam(name, value string) error {
	if name == "" || strings.HasPrefix(name, "mrhost.") {
		return diag.New("%q cannot name a param", name).Fix(`Choose a name that is not empty and does not start with "mrhost.".`)
	}
	params := map[string]string{}
	maps.Copy(params, j.Params)
	params[name] = value
	j.Params = params
	return nil
}

func format(value any) (reader.Format, error) {
	name, err := text(value)
	if err != nil {
		return "", err
	}
	switch f := reader.Format(name); f {
	case reader.Lines, reader.KV:
		return f, nil
	case "jsonl", "csv", "fixed", "whole", "pairs":
		return "", notBuilt("%q", name).Fix(`Use "lines" or "kv".`)
	}
	return "", expected(`"lines" or "kv"`, value).Fix("Did you mean %q?", diag.Nearest(name, []string{"lines", "kv"}))
}

func partitions(value any) (int, error) {
	n, ok := value.(int64)
	if !ok || n < 1 || n > maxPartitions {
		return 0, expected("a whole number from 1 to "+humanize.Comma(maxPartitions), value).Fix("Write it as: partitions = 4")
	}
	return int(n), nil
}

func share(value any) (float64, error) {
	f, _ := value.(float64)
	if n, ok := value.(int64); ok {
		f = float64(n)
	}
	if f > 0 && f <= 1 {
		return f, nil
	}
	return 0, expected("a number above 0 and at most 1", value).Fix("Write it as: spill_at = 0.8")
}

func size(least, most int64) func(any) (int64, error) {
	return func(value any) (int64, error) {
		n, ok := value.(int64)
		// A comma groups digits in some countries and starts the decimals in others.
		if s, isText := value.(string); isText && !strings.Contains(s, ",") {
			bytes, err := humanize.ParseBytes(s)
			n, ok = int64(min(bytes, 1<<62)), err == nil
		}
		switch {
		case !ok:
			return 0, expected("a size", value).Fix(`Write it as "64MiB", "100MB" or a number of bytes.`)
		case n < least:
			return 0, diag.New("%s is too small", show(value)).Fix("Set it to %s or more.", diag.Size(least))
		case n > most:
			return 0, diag.New("%s is too large", show(value)).Fix("Set it to %s or less.", diag.Size(most))
		}
		return n, nil
	}
}

func duration(value any) (time.Duration, error) {
	if value == int64(0) {
		return 0, nil
	}
	s, _ := value.(string)
	d, err := time.ParseDuration(strings.ReplaceAll(s, " ", ""))
	if err != nil || d < 0 {
		return 0, expected("a time with its unit", value).Fix(`Write it as "90s" or "5m", or 0 for no limit.`)
	}
	return d, nil
}
