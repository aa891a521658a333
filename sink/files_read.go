package sink

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"path"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// ReadFile returns a whole file. One that is over the limit is refused, and can
// be read in parts with ReadRange.
func (f *Files) ReadFile(ctx context.Context, g capability.Grant, p allowlist.Path) ([]byte, error) {
	return read(ctx, f, g, "read", p, func() ([]byte, error) {
		file, info, err := openFile(p)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if info.Size() > f.maxBytes {
			return nil, f.tooLarge()
		}
		data, err := readAll(io.LimitReader(file, f.maxBytes+1), info.Size())
		if int64(len(data)) > f.maxBytes { // it has grown
			return nil, f.tooLarge()
		}
		return data, err
	})
}

// ReadRange returns length bytes from offset on, or fewer where the file ends.
func (f *Files) ReadRange(ctx context.Context, g capability.Grant, p allowlist.Path, offset, length int64) ([]byte, error) {
	return read(ctx, f, g, "read", p, func() ([]byte, error) {
		switch {
		case offset < 0 || length < 0:
			return nil, refuse.New(sinksafe.CodeInvalidValue, "the offset and the length must not be negative")
		case length > f.maxBytes:
			return nil, refuse.TooLarge("the length", f.maxBytes)
		}
		file, info, err := openFile(p)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		length = max(min(length, info.Size()-offset), 0)
		return readAll(io.NewSectionReader(file, offset, length), length)
	})
}

func (f *Files) tooLarge() error { return refuse.TooLarge("the file", f.maxBytes) }

func readAll(r io.Reader, expected int64) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	if _, err := buf.ReadFrom(r); err != nil {
		return nil, err
	}
	return buf.Bytes(), nil
}

// Stat describes the file or folder that p leads to.
func (f *Files) Stat(ctx context.Context, g capability.Grant, p allowlist.Path) (fs.FileInfo, error) {
	return read(ctx, f, g, "stat", p, func() (fs.FileInfo, error) { return stat(p) })
}

func stat(p allowlist.Path) (fs.FileInfo, error) {
	at, err := locate(p.Policy(), p.Target())
	if err != nil {
		return nil, err
	}
	defer at.folder.Close()
	info, err := at.lstat(p)
	if err != nil {
		return nil, err
	}
	return namedInfo{info, path.Base(p.String())}, nil
}

// namedInfo has the model's name for a file, not that of the root or a link's target.
type namedInfo struct {
	fs.FileInfo
	name string
}

func (i namedInfo) Name() string { return i.name }
