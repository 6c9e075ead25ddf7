package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Toolchain checks that a language's tool is on PATH and can build for
// WebAssembly. No tool stands for Python's interpreter. See [Missing].
func Toolchain(t testing.TB, tool string) {
	t.Helper()
	if tool == "" {
		if os.Getenv("MRHOST_PYTHON") == "" {
			Missing(t, "$MRHOST_PYTHON")
		}
		return
	}
	Tool(t, tool)
	// Many machines have these two without their WebAssembly libraries.
	locate := map[string][]string{
		"cargo": {"rustc", "--target", "wasm32-unknown-unknown", "--print", "target-libdir"},
		"clang": {"clang", "--target=wasm32-wasi", "-print-libgcc-file-name"},
	}[tool]
	if locate != nil {
		output, _ := exec.Command(locate[0], locate[1:]...).Output()
		path := strings.TrimSpace(string(output))
		if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
			Missing(t, tool+" with its libraries for WebAssembly")
		}
	}
}
