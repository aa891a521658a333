package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/builtin"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/lockfile"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
)

// A Config is the gateway's file with its lock file.
type Config struct {
	*settings.File
	Lock lockfile.Lock

	read contents
}

// Content returns the gateway's file as it was read.
func (c *Config) Content() []byte { return c.read.file }

// IsSameAs reports whether two configs were read from the same bytes.
func (c *Config) IsSameAs(other *Config) bool { return c.read.equal(other.read) }

// A Mistake is an error that the operator mends by changing a file, or the environment that it names.
type Mistake struct{ error }

// AsMistake marks an error as a [Mistake]. It returns nil for nil.
func AsMistake(err error) error {
	if err == nil {
		return nil
	}
	return Mistake{err}
}

// Load reads the file at an absolute path, and its lock file if it has one. Any error is a [Mistake].
func Load(path string) (*Config, error) {
	read, err := readContents(path)
	if err != nil {
		return nil, AsMistake(err)
	}
	config, err := read.parse(path)
	return config, AsMistake(err)
}

// contents are what the two files held at one time.
type contents struct {
	file []byte
	lock []byte // nil if there is none
}

const (
	maxFileBytes = 4 << 20
	maxLockBytes = 256 << 20
)

func readContents(path string) (contents, error) {
	file, err := ReadFile(path)
	if err != nil {
		return contents{}, err
	}
	lock, err := readAtMost(settings.DefaultPaths(path).Lock, maxLockBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return contents{}, err
	}
	return contents{file: file, lock: lock}, nil
}

// ReadFile returns the content of the gateway's file.
func ReadFile(path string) ([]byte, error) {
	content, err := readAtMost(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s; name one with --config, or write one with: sinksafe init", path)
	}
	return content, err
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path) //nolint:gosec // the operator's own path
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%s has more than %d MiB", path, limit>>20)
	}
	return content, err
}

func (c contents) equal(other contents) bool {
	return bytes.Equal(c.file, other.file) && bytes.Equal(c.lock, other.lock)
}

func (c contents) parse(path string) (*Config, error) {
	file, err := settings.Parse(path, c.file)
	if err != nil {
		return nil, err
	}
	for _, server := range file.Servers {
		if err := builtin.Check(server); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, server.Line, err)
		}
	}
	lock, err := lockfile.Parse(c.lock)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; restore the file, or remove it and run: sinksafe pin", file.Paths.Lock, err)
	}
	return &Config{File: file, Lock: lock, read: c}, nil
}
