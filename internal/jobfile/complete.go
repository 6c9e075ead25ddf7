package jobfile

import (
	"maps"
	"slices"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/keys"
	"github.com/mrhost/mrhost/internal/output"
)

// complete checks that the keys of a job go together, and returns the key to
// blame if they do not. A key that has no effect is refused if it is among the
// job's own, and dropped if it came from [defaults], which serves other jobs too.
func (j *Job) complete(own map[string]any) (key string, err error) {
	for _, required := range []struct {
		key, example string
		missing      bool
	}{
		{"name", "wordcount", j.Name == ""},
		{"input", "data/*.txt", j.Input == nil},
		{"output", "out/" + j.Name, j.Output == Path{}},
	} {
		if required.missing {
			return "", diag.New("the job has no %s", required.key).Fix("Add one, such as: %s = %q", required.key, required.example)
		}
	}
	if key, err := j.completeInput(own); err != nil {
		return key, err
	}

	if j.MapOnly() {
		for _, key := range []string{"combine", "group_fields", "partitioner"} {
			if own[key] != nil {
				return key, diag.New("%s needs reduce: a map-only job does not sort or group its pairs", key).
					Fix(`Set reduce ("identity" only sorts), or remove %s.`, key)
			}
		}
		j.Combine, j.Order.GroupFields, j.Partitioner = Step{}, 0, keys.Hash
	}
	if fields := max(len(j.Order.Fields), 1); j.Order.GroupFields > fields {
		return "group_fields", diag.New("group_fields is %d, and key_fields has only %d", j.Order.GroupFields, fields).
			Fix(`List all the fields of the key, such as: key_fields = ["text", "number"]`)
	}
	if j.Style.Format != output.CSV && j.Style.Format != output.Excel {
		if own["header"] != nil {
			return "header", diag.New(`header is only for the output_format "csv" or "excel"`).Fix("Set one of those, or remove header.")
		}
		j.Style.Header = nil
	}
	return "", nil
}

func (j *Job) completeInput(own map[string]any) (key string, err error) {
	j.Read.KeyFields, j.Read.MaxRecord = len(j.Order.Fields), int(j.MaxRecord)
	j.Input = slices.Clone(j.Input) // it may be that of [defaults]
	for i := range j.Input {
		e := &j.Input[i]
		if err := e.resolve(j.Read); err != nil && e.Table {
			return "input", under("input "+e.Text, err)
		} else if err != nil {
			return "format", err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if !slices.ContainsFunc(j.Input, func(e Entry) bool { return e.uses(key) }) {
			return key, misplaced(key)
		}
	}
	return "", nil
}
