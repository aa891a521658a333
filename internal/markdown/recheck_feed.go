package markdown

import (
	"io"
	"strings"
)

// A tagFeed gives bluemonday a page one tag at a time, and spares it the text that it would only copy.
//
// Text goes straight to the output only after bluemonday has written a whole tag, and only as far
// as it is fully escaped. It then has no < and stands in no tag, so it cannot be or change markup.
type tagFeed struct {
	rest    string          // of the page
	out     strings.Builder // bluemonday writes here too
	written int             // the length of out at the last Read
}

func (f *tagFeed) Read(p []byte) (int, error) {
	if f.followsAllowedTag() {
		length := escapedLength(f.rest)
		f.out.WriteString(f.rest[:length])
		f.rest = f.rest[length:]
	}
	f.written = f.out.Len()
	if f.rest == "" {
		return 0, io.EOF
	}

	piece := f.rest[:min(len(p), len(f.rest))]
	if end := strings.IndexByte(piece, '>'); end >= 0 {
		piece = piece[:end+1]
	}
	f.rest = f.rest[len(piece):]
	return copy(p, piece), nil
}

// followsAllowedTag reports whether the last piece ended in a tag that bluemonday has written.
// It escapes any other >.
func (f *tagFeed) followsAllowedTag() bool {
	return strings.HasSuffix(f.out.String()[f.written:], ">")
}
