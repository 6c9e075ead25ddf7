package jobfile

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/mrhost/mrhost/internal/testenv"
)

func TestEveryKeyIsInTheManual(t *testing.T) {
	want := func(page, key string) {
		text, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", page))
		testenv.Must(t, err)
		if !regexp.MustCompile("(?m)^\\|.*[` .]" + key + "`").Match(text) {
			t.Errorf("no table of docs/%s has the key %s", page, key)
		}
	}
	for key := range settings {
		want("jobs.md", key)
	}
	// The keys of [cluster] are named as the fields that they fill.
	var walk func(reflect.Type)
	walk = func(table reflect.Type) {
		for field := range table.Fields() {
			if field.Type.Kind() == reflect.Struct && field.Type.Name() == "" {
				walk(field.Type)
			} else {
				want("clusters.md", strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(field.Name, "_$0")))
			}
		}
	}
	walk(reflect.TypeFor[Cluster]())
}
