package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// A Log appends records to a file. It is safe for concurrent use, and several processes may share the file.
type Log struct {
	path   string
	logger *slog.Logger

	mu        sync.Mutex
	file      *os.File
	checked   time.Time // when the path was last seen to lead to file
	isMidLine bool      // the last write was cut short
}

// rotationInterval is how often the log looks whether its file has been moved away.
const rotationInterval = time.Second

// Open makes the file, and the directories that lead to it, for the user alone.
func Open(path string, logger *slog.Logger) (*Log, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, fmt.Errorf("the audit log: %w", err)
	}
	return &Log{path: path, logger: logger, file: file, checked: time.Now()}, nil
}

func openFile(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600) //nolint:gosec // the operator's own path
}

// IsWrittenTo reports whether the log goes to the same place as a file, such as standard output.
func (l *Log) IsWrittenTo(other *os.File) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	own, ownErr := l.file.Stat()
	others, othersErr := other.Stat()
	return ownErr == nil && othersErr == nil && os.SameFile(own, others)
}

// Close closes the file.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file.Close()
}

// Note appends a record that no call waits on. A failure is only reported.
func (l *Log) Note(record Record) { _ = l.write(record) }

// write appends a record in one system call, so that the lines of several processes do not mix.
func (l *Log) write(record Record) error {
	record.Time = time.Now().UTC()
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(record)
	if err == nil {
		err = l.append(line.Bytes(), record.Time)
	}
	if err != nil {
		l.logger.LogAttrs(context.Background(), slog.LevelError, "the audit log cannot be written, so no call runs", slog.Any("error", err))
	}
	return err
}

func (l *Log) append(line []byte, now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.checked).Abs() >= rotationInterval {
		if err := l.followRotation(); err != nil {
			return err
		}
		l.checked = now
	}
	if l.isMidLine {
		line = append([]byte("\n"), line...)
	}
	written, err := l.file.Write(line)
	if written > 0 {
		l.isMidLine = written < len(line)
	}
	return err
}

// followRotation opens the path again if it no longer leads to the open file.
func (l *Log) followRotation() error {
	open, openErr := l.file.Stat()
	named, namedErr := os.Stat(l.path)
	if openErr == nil && namedErr == nil && os.SameFile(open, named) {
		return nil
	}
	file, err := openFile(l.path)
	if err != nil {
		return err
	}
	_ = l.file.Close() // nothing is buffered
	l.file = file
	return nil
}
