package data

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	space         = " \t\r\n"
	byteOrderMark = "\uFEFF"
)

// Unwrap checks the size of src and returns the document in it: what follows a
// byte order mark and, by option, what lies in one whole code fence that is
// labelled with one of the languages or with none.
func (o *Options) Unwrap(src []byte, languages ...string) ([]byte, error) {
	if len(src) > o.MaxBytes {
		return nil, refuse.TooLarge("the document", int64(o.MaxBytes))
	}
	src = bytes.TrimPrefix(src, []byte(byteOrderMark))
	text := bytes.Trim(src, space)
	if !bytes.HasPrefix(text, []byte("```")) {
		return src, nil
	}
	if !o.CodeFence {
		return nil, refuse.New(sinksafe.CodeSyntax, "the document is in a code fence; send it without one")
	}
	return unfence(text, languages)
}

// unfence returns what lies in the code fence that text starts with.
func unfence(text []byte, languages []string) ([]byte, error) {
	opening, body, _ := bytes.Cut(text, []byte("\n"))
	label := bytes.TrimLeft(opening, "`")
	fence := opening[:len(opening)-len(label)]
	language := strings.ToLower(strings.Trim(string(label), space))
	if language != "" && !slices.Contains(languages, language) {
		return nil, refuse.New(sinksafe.CodeSyntax, "the code fence must open with ```%s on a line of its own", languages[0])
	}
	end := closingFence(body, fence)
	if end < 0 {
		return nil, refuse.New(sinksafe.CodeTruncated, "the code fence is not closed on a line of its own; send the whole document again")
	}
	if after := bytes.Trim(body[end:], space+"`"); len(after) > 0 {
		return nil, refuse.New(sinksafe.CodeSyntax, "there is text after the code fence; send only the document")
	}
	return body[:end], nil
}

// closingFence returns the offset of the line that closes a fence, or -1. Backticks that are
// indented belong to the document, unless they are on its last line.
func closingFence(body, fence []byte) int {
	offset := 0
	for line := range bytes.Lines(body) {
		start := line
		if isLast := offset+len(line) == len(body); isLast {
			start = bytes.TrimLeft(line, space)
		}
		if bytes.HasPrefix(start, fence) {
			return offset
		}
		offset += len(line)
	}
	return -1
}

// Blank reports whether src holds nothing but white space.
func Blank(src []byte) bool { return len(bytes.TrimLeft(src, space)) == 0 }
