package output

import (
	"errors"
	"io"
	"os"
	"runtime"

	"github.com/mrhost/mrhost/internal/store"
)

func writeDurably(st store.Store, name string, content io.Reader) error {
	file, err := store.CreateDurable(st, name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// syncDir makes the names in a folder durable. Windows has no call for that.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
