package gitrepo

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1" //nolint:gosec // git names its objects by it
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The modes of a tree's entries.
const (
	modeTree       = "40000"
	modeSubmodule  = "160000"
	ModeSymlink    = "120000"
	ModeFile       = "100644"
	ModeExecutable = "100755"
)

const privateMode = 0o700

var errMalformed = errors.New("git gave a malformed answer")

// A store reads objects from a repository, and writes new ones to a directory of its own.
type store struct {
	isSHA256 bool
	written  string // the directory

	compressor *zlib.Writer // one for all objects, since each takes most of a megabyte

	process  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

func openStore(ctx context.Context, from *source, written string) (*store, error) {
	process := from.command(ctx, "cat-file", "--batch")
	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s := &store{isSHA256: from.format == "sha256", written: written, process: process, requests: requests, answers: bufio.NewReader(answers)}
	s.compressor, _ = zlib.NewWriterLevel(nil, zlib.NoCompression) // what it writes is packed right away
	return s, process.Start()
}

func (s *store) close() {
	_ = s.process.Process.Kill() // it may be in the middle of an answer
	_ = s.process.Wait()
}

// copyTo writes an object's content to a writer.
func (s *store) copyTo(to io.Writer, id string) error {
	_, err := io.WriteString(s.requests, id+"\n")
	if err != nil {
		return err
	}
	err = readAnswer(s.answers, to)
	if err != nil {
		return fmt.Errorf("object %s cannot be read, as in a partial clone: %w", id, err)
	}
	return nil
}

func (s *store) read(id string) ([]byte, error) {
	var content bytes.Buffer
	err := s.copyTo(&content, id)
	return content.Bytes(), err
}

// readAnswer reads one answer of git cat-file --batch.
func readAnswer(answers *bufio.Reader, to io.Writer) error {
	header, err := answers.ReadString('\n')
	if err != nil {
		return errMalformed
	}
	size, err := sizeIn(header)
	if err != nil {
		return err
	}
	_, err = io.CopyN(to, answers, size)
	if err != nil {
		return errMalformed
	}
	_, err = answers.Discard(len("\n"))
	return err
}

// sizeIn reads the line that starts an answer of git cat-file.
func sizeIn(header string) (int64, error) {
	var id, kind string
	var size int64
	_, err := fmt.Sscan(header, &id, &kind, &size)
	if err != nil || size < 0 {
		return 0, errMalformed
	}
	return size, nil
}

func withHeader(kind string, content []byte) []byte {
	return append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)
}

func (s *store) idOf(kind string, content []byte) string {
	if s.isSHA256 {
		return fmt.Sprintf("%x", sha256.Sum256(withHeader(kind, content)))
	}
	return fmt.Sprintf("%x", sha1.Sum(withHeader(kind, content))) //nolint:gosec // as above
}

// write stores a loose object, and returns its id.
func (s *store) write(kind string, content []byte) (string, error) {
	id := s.idOf(kind, content)
	var compressed bytes.Buffer
	s.compressor.Reset(&compressed)
	_, _ = s.compressor.Write(withHeader(kind, content)) // a Buffer does not fail
	_ = s.compressor.Close()
	directory := filepath.Join(s.written, id[:2])
	err := os.MkdirAll(directory, privateMode)
	if err != nil {
		return "", err
	}
	return id, os.WriteFile(filepath.Join(directory, id[2:]), compressed.Bytes(), privateMode)
}

// A treeEntry is one name in a tree.
type treeEntry struct{ mode, name, id string }

func (e treeEntry) isTree() bool { return strings.TrimLeft(e.mode, "0") == modeTree }

func (s *store) readTree(id string) ([]treeEntry, error) {
	content, err := s.read(id)
	if err != nil {
		return nil, err
	}
	idBytes := hex.DecodedLen(len(id))
	var entries []treeEntry
	for len(content) > 0 {
		head, rest, _ := bytes.Cut(content, []byte{0})
		mode, name, isWhole := strings.Cut(string(head), " ")
		if !isWhole || len(rest) < idBytes {
			return nil, errMalformed
		}
		entries = append(entries, treeEntry{mode: mode, name: name, id: hex.EncodeToString(rest[:idBytes])})
		content = rest[idBytes:]
	}
	return entries, nil
}

func (s *store) writeTree(entries []treeEntry) (string, error) {
	var content []byte
	for _, entry := range entries {
		content = fmt.Appendf(content, "%s %s\x00", entry.mode, entry.name)
		content, _ = hex.AppendDecode(content, []byte(entry.id)) // this package encoded it
	}
	return s.write("tree", content)
}

// A record is a commit or a tag.
type record struct {
	headers []string // whole lines, without the newline
	message string
}

func parseRecord(content []byte) record {
	head, message, _ := strings.Cut(string(content), "\n\n")
	return record{headers: strings.Split(head, "\n"), message: message}
}

// values returns those of the headers with a key.
func (r record) values(key string) []string {
	var values []string
	for _, header := range r.headers {
		if value, hasKey := strings.CutPrefix(header, key+" "); hasKey {
			values = append(values, value)
		}
	}
	return values
}

// value returns that of the first header with a key, or "".
func (r record) value(key string) string {
	return append(r.values(key), "")[0]
}

// rewritten returns the content of a record that starts with other headers, and keeps those
// with the keys. A signature would no longer hold, so it is not among them.
func (r record) rewritten(start string, keys ...string) []byte {
	content := []byte(start)
	for _, key := range keys {
		for _, value := range r.values(key) {
			content = fmt.Appendf(content, "%s %s\n", key, value)
		}
	}
	return append(content, "\n"+r.message...)
}

// A Delta is one line of git's raw diff. The mode on the side where a name is missing is all zeros.
type Delta struct {
	OldMode, NewMode string
	OldID, NewID     string
	Name             string // the new one, for a rename
	isRename         bool
}

// parseDeltas reads the output of git diff-tree --raw -z, up to a field that starts no delta.
func parseDeltas(fields []string) (deltas []Delta, rest []string, err error) {
	for len(fields) > 0 && strings.HasPrefix(fields[0], ":") {
		var d Delta
		var status string
		_, err := fmt.Sscanf(fields[0], ":%s %s %s %s %s", &d.OldMode, &d.NewMode, &d.OldID, &d.NewID, &status)
		d.isRename = strings.HasPrefix(status, "R")
		names := 1
		if d.isRename {
			names = 2
		}
		if err != nil || len(fields) <= names {
			return nil, nil, errMalformed
		}
		d.Name = fields[names]
		deltas = append(deltas, d)
		fields = fields[names+1:]
	}
	return deltas, fields, nil
}
