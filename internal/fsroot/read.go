package fsroot

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// ReadFile returns the whole of the regular file at p's target, unless it has more than maxBytes.
func (p Path) ReadFile(maxBytes int64) ([]byte, error) {
	file, size, err := p.openBriefly()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readWhole(file, size, maxBytes)
}

func readWhole(file io.ReaderAt, size int64, maxBytes int64) ([]byte, error) {
	if size > maxBytes {
		return nil, fileTooLarge(maxBytes)
	}
	content, err := readAll(io.NewSectionReader(file, 0, maxBytes+1), size)
	if err != nil {
		return nil, err
	}
	if int64(len(content)) > maxBytes { // it has grown since it was opened
		return nil, fileTooLarge(maxBytes)
	}
	return content, nil
}

// ReadRange returns length bytes from offset on, or fewer where the file ends.
func (p Path) ReadRange(offset, length, maxBytes int64) ([]byte, error) {
	if offset < 0 || length < 0 {
		return nil, refuse.New(sinksafe.CodeInvalidValue, "the offset and the length must not be negative")
	}
	if length > maxBytes {
		return nil, refuse.TooLarge("the length", maxBytes)
	}
	file, size, err := p.openBriefly()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	remaining := max(size-offset, 0)
	length = min(length, remaining)
	return readAll(io.NewSectionReader(file, offset, length), length)
}

// ReadWith opens the regular file at p's target for the time that use takes. It calls admit
// before each read, and ends at the size that the file has now.
func (p Path) ReadWith(admit func() error, use func(*io.SectionReader) error) error {
	file, size, err := p.openBriefly()
	if err != nil {
		return p.ErrorForModel("read", err)
	}
	defer file.Close()
	return use(io.NewSectionReader(admittedReader{file: file, admit: admit}, 0, size))
}

// readAll is like [io.ReadAll], with one buffer if the size is as expected.
func readAll(r io.Reader, expected int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	_, err := buffer.ReadFrom(r)
	if err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}

func fileTooLarge(maxBytes int64) error { return refuse.TooLarge("the file", maxBytes) }

// Stat describes the file or directory at p's target.
func (p Path) Stat() (fs.FileInfo, error) {
	at, err := p.root.openParent(p.target)
	if err != nil {
		return nil, err
	}
	defer at.close()
	info, err := at.lstat(p)
	if err != nil {
		return nil, err
	}
	return p.withOwnName(info), nil
}

// Lstat is like [Path.Stat], but describes a final symlink and not its target.
func (p Path) Lstat() (fs.FileInfo, error) {
	if !p.IsSymlink() {
		return p.Stat()
	}
	at, err := p.root.openParent(p.entry)
	if err != nil {
		return nil, err
	}
	defer at.close()
	return at.parent.Lstat(at.name)
}

// ReadLink returns where a final symlink led, relative to its directory. The symlink's own
// text could be a path of the host.
func (p Path) ReadLink() (string, error) {
	if !p.IsSymlink() {
		return "", fs.ErrInvalid
	}
	relative, err := filepath.Rel(path.Dir(p.entry), p.target)
	return filepath.ToSlash(relative), err
}

// withOwnName gives info the model's name for p, in place of that of the root or a symlink's target.
func (p Path) withOwnName(info fs.FileInfo) fs.FileInfo {
	return renamedInfo{FileInfo: info, name: path.Base(p.name)}
}

type renamedInfo struct {
	fs.FileInfo
	name string
}

func (i renamedInfo) Name() string { return i.name }
