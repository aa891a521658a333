package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary says that a file is not text.
var ErrBinary = errors.New("the file is binary")

// sniffBytes is how much of a file says whether it is text, as in git.
const sniffBytes = 8000

// A format is how a file's bytes stand for its text.
type format struct {
	name  string
	bom   string
	utf16 encoding.Encoding // or nil, if the bytes are the text
}

var (
	littleEndian = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	bigEndian    = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)

	plainUTF8      = format{name: "UTF-8"}
	formatsWithBOM = []format{
		{name: "UTF-8 with a BOM", bom: "\xEF\xBB\xBF"},
		{name: "UTF-16LE with a BOM", bom: "\xFF\xFE", utf16: littleEndian},
		{name: "UTF-16BE with a BOM", bom: "\xFE\xFF", utf16: bigEndian},
	}
)

// sniff tells a file's format from its start.
func sniff(start []byte) (format, error) {
	const utf32BOM = "\xFF\xFE\x00\x00" // which starts as that of UTF-16 does
	start = start[:min(len(start), sniffBytes)]
	if bytes.HasPrefix(start, []byte(utf32BOM)) {
		return format{}, ErrBinary
	}
	for _, f := range formatsWithBOM {
		if bytes.HasPrefix(start, []byte(f.bom)) {
			return f, nil
		}
	}
	switch {
	case bytes.IndexByte(start, 0) < 0:
		return plainUTF8, nil
	case looksLikeUTF16(start, binary.LittleEndian):
		return format{name: "UTF-16LE", utf16: littleEndian}, nil
	case looksLikeUTF16(start, binary.BigEndian):
		return format{name: "UTF-16BE", utf16: bigEndian}, nil
	}
	return format{}, ErrBinary
}

// looksLikeUTF16 reports whether data, read in that order, is mostly ASCII and has no control
// character but white space.
func looksLikeUTF16(data []byte, order binary.ByteOrder) bool {
	const unitBytes = 2
	const fewestUnits = 4
	units := len(data) / unitBytes
	if len(data)%unitBytes != 0 || units < fewestUnits {
		return false
	}
	ascii := 0
	for pair := range slices.Chunk(data, unitBytes) {
		unit := rune(order.Uint16(pair))
		if unit < ' ' && !strings.ContainsRune("\t\n\r\f", unit) {
			return false
		}
		if unit < utf8.RuneSelf {
			ascii++
		}
	}
	return ascii*4 >= units*3
}

// decode returns the text of a whole file, without its BOM.
func decode(content []byte) (string, format, error) {
	f, err := sniff(content)
	if err != nil {
		return "", f, err
	}
	content = content[len(f.bom):]
	if f.utf16 != nil {
		content, err = f.utf16.NewDecoder().Bytes(content)
	}
	return string(content), f, err
}

// encode is the inverse of [decode].
func (f format) encode(text string) ([]byte, error) {
	var err error
	if f.utf16 != nil {
		text, err = f.utf16.NewEncoder().String(text)
	}
	return append([]byte(f.bom), text...), err
}
