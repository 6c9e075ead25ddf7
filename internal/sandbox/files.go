package sandbox

import (
	"maps"
	"os"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental/sysfs"

	"github.com/mrhost/mrhost/internal/diag"
)

// mounts are the folders that a guest can read, by their path in the guest. Each
// is an os.Root, because wazero's own mounts stop neither ".." nor links.
type mounts map[string]*os.Root

func openMounts(files map[string]string) (mounts, error) {
	m := mounts{}
	for guest, host := range files {
		root, err := os.OpenRoot(host)
		if err != nil {
			m.close()
			return nil, diag.New("cannot give the module %s as %s: %v", host, guest, diag.Cause(err)).
				Fix("Each entry of files must be a folder. For one file, name the folder that it is in.")
		}
		m[guest] = root
	}
	return m, nil
}

// CheckFiles reports a folder of Config.Files that cannot be opened.
func CheckFiles(files map[string]string) error {
	m, err := openMounts(files)
	m.close()
	return err
}

func (m mounts) config() wazero.FSConfig {
	config := wazero.NewFSConfig()
	for _, guest := range slices.Sorted(maps.Keys(m)) {
		config = config.(sysfs.FSConfig).WithSysFSMount(&sysfs.ReadFS{FS: &sysfs.AdaptFS{FS: m[guest].FS()}}, guest)
	}
	return config
}

func (m mounts) close() {
	for _, root := range m {
		_ = root.Close() // it was only read
	}
}
