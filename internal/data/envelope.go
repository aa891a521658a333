package data

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const space = " \t\r\n"

// Unwrap checks the size of src and returns the document in it: what follows a
// byte order mark and, by option, what lies in one whole code fence that is
// labelled with one of the languages or with none.
func (o *Options) Unwrap(src []byte, languages ...string) ([]byte, error) {
	if len(src) > o.MaxBytes {
		return nil, refuse.TooLarge("the document", int64(o.MaxBytes))
	}
	src = bytes.TrimPrefix(src, []byte("\uFEFF"))
	text := bytes.Trim(src, space)
	if !bytes.HasPrefix(text, []byte("```")) {
		return src, nil
	}
	if !o.CodeFence {
		return nil, refuse.New(sinksafe.CodeSyntax, "the document is in a code fence; send it without one")
	}

	opening, body, _ := bytes.Cut(text, []byte("\n"))
	label := bytes.TrimLeft(opening, "`")
	fence := opening[:len(opening)-len(label)]
	if l := strings.ToLower(strings.Trim(string(label), space)); l != "" && !slices.Contains(languages, l) {
		return nil, refuse.New(sinksafe.CodeSyntax, "the code fence must open with ```%s on a line of its own", languages[0])
	}
	// Backticks further in than the start of a line belong to the document.
	end := 0
	for line := range bytes.Lines(body) {
		if bytes.HasPrefix(line, fence) || end+len(line) == len(body) && bytes.HasPrefix(bytes.TrimLeft(line, space), fence) {
			if len(bytes.Trim(body[end:], space+"`")) > 0 {
				return nil, refuse.New(sinksafe.CodeSyntax, "there is text after the code fence; send only the document")
			}
			return body[:end], nil
		}
		end += len(line)
	}
	return nil, refuse.New(sinksafe.CodeTruncated, "the code fence is not closed on a line of its own; send the whole document again")
}

// Blank reports whether src holds nothing but white space.
func Blank(src []byte) bool { return len(bytes.TrimLeft(src, space)) == 0 }
