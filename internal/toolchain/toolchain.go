// Package toolchain turns the path of a module into WebAssembly, and builds it
// if it is source code.
package toolchain

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mrhost/mrhost/internal/cache"
	"github.com/mrhost/mrhost/internal/diag"
)

// maxModule is the size of the largest module file.
const maxModule = 256 << 20

// Load returns the module at an absolute path: a file as it is, or a Go source
// file or folder, built. It does not check that the result is WebAssembly.
func Load(ctx context.Context, path string, c cache.Cache) ([]byte, error) {
	info, err := os.Stat(path)
	switch ext := filepath.Ext(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, diag.New("there is no such module").Note("looked at", path).
			Fix("Name a .wasm file or a folder of Go source. Paths start at the job file's folder.")
	case err != nil:
		return nil, diag.Cause(err)
	case info.IsDir():
		return buildGo(ctx, path, ".", c)
	case ext == ".go":
		return buildGo(ctx, filepath.Dir(path), "./"+filepath.Base(path), c)
	case !info.Mode().IsRegular() || info.Size() > maxModule:
		return nil, diag.New("a module must be a regular file of at most %s", diag.Size(maxModule))
	}
	wasm, err := os.ReadFile(path)
	return wasm, diag.Cause(err)
}

func buildGo(ctx context.Context, dir, target string, c cache.Cache) (wasm []byte, err error) {
	// The same source always builds to the same file, so that go sees when that
	// is up to date. The lock keeps other runs from reading it half written.
	entry, err := c.Entry("build", []byte(filepath.Join(dir, target)))
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(entry, "lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	built := filepath.Join(entry, "module.wasm")
	cmd := exec.CommandContext(ctx, "go", "build", "-buildmode=exe", "-buildvcs=false", "-trimpath", "-o", built, target)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	output, err := cmd.CombinedOutput()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, diag.New("building Go source needs the go command, which is not on PATH").
			Fix("Install Go from https://go.dev/dl, or name a .wasm file that was built elsewhere.")
	case err != nil:
		remedy := "Mend the source, and run the job again."
		if text := string(output); strings.Contains(text, "go.mod") || strings.Contains(text, "sdk/go/mr") {
			remedy = "The source needs a go.mod, and the SDK: copy mrhost's folder sdk/go/mr into your Go module and import it from there."
		}
		return nil, diag.New("go build failed (%v)", err).Note("go", string(output)).Fix("%s", remedy)
	}
	return os.ReadFile(built)
}
