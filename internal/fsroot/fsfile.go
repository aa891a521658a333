package fsroot

import (
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/sinksafe/sinksafe/internal/errtext"
)

// OpenFSFile opens the regular file at p's target for an [fs.FS], unless it has more than
// maxBytes. It calls admit before each read, and ends at the size that the file has now.
func (p Path) OpenFSFile(maxBytes int64, admit func() error) (fs.File, error) {
	file, info, err := p.openFile()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxBytes {
		_ = file.Close()
		return nil, fileTooLarge(maxBytes)
	}
	content := io.NewSectionReader(admittedReader{file: file, admit: admit}, 0, info.Size())
	return &fsFile{SectionReader: content, file: file, info: p.withOwnName(info)}, nil
}

// An fsFile hides its *os.File, which knows the host's path and can change the file's mode.
type fsFile struct {
	*io.SectionReader
	file *os.File
	info fs.FileInfo
}

func (f *fsFile) Stat() (fs.FileInfo, error) { return f.info, nil }

func (f *fsFile) Close() error { return errtext.WithoutPath(f.file.Close()) }

// An admittedReader reads only while its caller still may.
type admittedReader struct {
	file  io.ReaderAt
	admit func() error
}

func (r admittedReader) ReadAt(buffer []byte, offset int64) (int, error) {
	err := r.admit()
	if err != nil {
		return 0, err
	}
	n, err := r.file.ReadAt(buffer, offset)
	return n, errtext.WithoutPath(err)
}

// OpenFSDirectory lists the directory at p's target at once, and returns it for an [fs.FS].
func (p Path) OpenFSDirectory(lister Lister) (fs.File, error) {
	info, err := p.Stat()
	if err != nil {
		return nil, err
	}
	entries, err := lister.ListAccepted(p)
	if err != nil {
		return nil, err
	}
	return &fsDirectory{info: info, unread: entries}, nil
}

// An fsDirectory is an [fs.ReadDirFile] that holds nothing open.
type fsDirectory struct {
	info   fs.FileInfo
	unread []fs.DirEntry
}

func (d *fsDirectory) Stat() (fs.FileInfo, error) { return d.info, nil }

func (d *fsDirectory) Close() error { return nil }

func (d *fsDirectory) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.info.Name(), Err: syscall.EISDIR}
}

func (d *fsDirectory) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	batch := d.unread[:n:n]
	d.unread = d.unread[n:]
	return batch, nil
}
