// Package output writes a job's part files, and puts its output folder in
// place all at once.
package output

import (
	"errors"
	"os"
)

// writebackSize is how much a part file grows before the disk is set to work.
const writebackSize = 16 << 20

// A PartFile is a [Writer] to a file of its own.
type PartFile struct {
	*Writer
	file durableFile
}

// CreatePart starts a part file.
func CreatePart(path string, style Style) (*PartFile, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	p := &PartFile{file: durableFile{file: file}}
	if p.Writer, err = NewWriter(&p.file, style); err != nil {
		p.Abandon()
		return nil, err
	}
	return p, nil
}

// Finish completes the file, makes it durable, and closes it.
func (p *PartFile) Finish() error {
	err := p.Close()
	if err == nil {
		err = p.file.file.Sync()
	}
	return errors.Join(err, p.file.file.Close())
}

// Abandon closes the file, if Finish has not.
func (p *PartFile) Abandon() {
	_ = p.file.file.Close() // nobody will read it
}

// A durableFile is a file that will be synced when it is complete.
type durableFile struct {
	file            *os.File
	written, onDisk int64 // bytes in the file, and those on their way to the disk
}

func (f *durableFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if f.written += int64(n); f.written-f.onDisk >= writebackSize {
		startWriteback(f.file, f.onDisk, f.written-f.onDisk)
		f.onDisk = f.written
	}
	return n, err
}
