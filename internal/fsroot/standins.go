package fsroot

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A model does not always see a file as it is. It sees a redaction marker for a secret, and an
// escape or U+FFFD for a byte that is not valid UTF-8. These are stand-ins, and to save one
// destroys what it stands for.

// escapedByte matches an invalid byte as the gate writes it, and as encoding/json does.
// Its plain first character keeps the search quick.
var escapedByte = regexp.MustCompile(`\\(?i:x\{[89a-f][0-9a-f]\}|ufffd)`)

// checkStandIns refuses content that would put stand-ins in place of what old holds.
func (p Path) checkStandIns(old *os.File, content []byte, maxBytes int64) error {
	hasMarkers := marker.Count(content) > 0
	lostBytes := countLostBytes(content)
	if !hasMarkers && lostBytes == 0 {
		return nil
	}
	present, err := readStart(old, maxBytes)
	if err != nil {
		return err
	}
	switch {
	case hasMarkers && marker.Added(present, content):
		return refuse.New(sinksafe.CodeSensitive,
			"the new content of %s has a new or changed line with a redaction marker, which would replace the secret that it stands for; "+
				"change only the other lines, or tell the user what to change, and do not remove the file", refuse.Quote(p.name))
	case !utf8.Valid(present) && lostBytes > countLostBytes(present):
		return refuse.New(sinksafe.CodeInvalidValue,
			`%s is not UTF-8, and the new content has stand-ins such as \x{E9} or U+FFFD where its bytes were, which would destroy them; `+
				"tell the user what to change, or ask them to convert the file to UTF-8, and do not remove it", refuse.Quote(p.name))
	}
	return nil
}

// countLostBytes counts the stand-ins for invalid bytes. Binary data has none: the bytes
// of U+FFFD occur in it by chance.
func countLostBytes(text []byte) int {
	isBinary := bytes.IndexByte(text, 0) >= 0 && !utf8.Valid(text)
	if isBinary {
		return 0
	}
	replaced := bytes.Count(text, []byte(string(utf8.RuneError)))
	escaped := len(escapedByte.FindAllIndex(text, -1))
	return replaced + escaped
}

// readStart returns up to maxBytes of a file.
func readStart(file *os.File, maxBytes int64) ([]byte, error) {
	return io.ReadAll(io.LimitReader(file, maxBytes))
}
