package sandbox

import (
	"context"
	"errors"

	"github.com/tetratelabs/wazero/api"
)

func (m *Module) isQuickJS() bool { return m.compiled.ExportedFunctions()["qjs_init"] != nil }

func (m *Module) linkQuickJS(context.Context) error { return errors.ErrUnsupported }

func (in *instance) runScript(context.Context, api.Module) error { return errors.ErrUnsupported }
