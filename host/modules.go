package host

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/mrhost/mrhost/internal/cache"
	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/sandbox"
	"github.com/mrhost/mrhost/internal/toolchain"
	"github.com/mrhost/mrhost/internal/watch"
)

// loadModules builds the job's modules and puts them in the store, so that all
// tasks run the same code whatever happens to the source. It also compiles them:
// that refuses a wrong module before any task starts, and fills the cache once
// for all workers.
func (c *coordinator) loadModules(ctx context.Context) error {
	loaded := map[jobfile.Path]plan.Module{}
	for role := range watch.Roles {
		step := c.plan.Step(role)
		if !step.IsModule() {
			continue
		}
		if _, ok := loaded[step.Module]; !ok {
			module, err := c.loadModule(ctx, step.Module.Abs())
			if err != nil {
				return diag.From(err).In(step.Module.Text)
			}
			loaded[step.Module] = module
		}
		c.plan.Modules[role] = loaded[step.Module]
	}
	return nil
}

func (c *coordinator) loadModule(ctx context.Context, path string) (m plan.Module, err error) {
	modules := cache.Open(string(c.store))
	program, err := toolchain.Load(ctx, path, modules)
	if err != nil {
		return m, err
	}
	wasm := program.Wasm
	m.Script, m.Args, m.Env, m.Files = program.Script, program.Args, program.Env, program.Files
	m.SHA256 = fmt.Sprintf("%x", sha256.Sum256(wasm))
	m.File = m.SHA256 + ".wasm"
	if m.CacheDir, err = modules.Entry("native", []byte(m.SHA256)); err != nil {
		return m, err
	}
	if err := sandbox.Prepare(wasm, m.CacheDir); err != nil {
		return m, err
	}
	return m, c.store.Put(m.File, wasm)
}
