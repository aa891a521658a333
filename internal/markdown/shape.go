package markdown

import (
	"bytes"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxCells = 100_000
	maxDepth = 64
)

// checkShape refuses what would cost the parser far more than its size. It fills
// every row of a table out to the header's width, and looks at every open container
// on every line.
func checkShape(source []byte) error {
	cells, columns := 0, 0
	for line := range bytes.Lines(source) {
		content := bytes.TrimLeft(line, " \t>-+*.)0123456789")
		switch {
		case len(bytes.TrimLeft(line, " \t\r\n")) == 0:
			columns = 0
		case len(bytes.TrimLeft(content, " \t\r\n|-:")) == 0:
			columns = max(columns, bytes.Count(line, []byte("|"))+1)
		}
		if cells += columns; cells > maxCells {
			return refuse.New(sinksafe.CodeTooLarge, "the tables have more than %d cells", maxCells)
		}
		if prefix := line[:len(line)-len(content)]; len(prefix) > maxDepth && containersIn(prefix) > maxDepth && len(bytes.Trim(line, " -*\r\n")) > 0 {
			return errTooDeep()
		}
	}
	return nil
}

func containersIn(prefix []byte) (n int) {
	for mark := range bytes.FieldsSeq(prefix) {
		if n += bytes.Count(mark, []byte(">")); oneOf(mark[len(mark)-1], "-+*.)") {
			n++
		}
	}
	return n
}

func errTooDeep() error {
	return refuse.New(sinksafe.CodeTooDeep, "the text is nested more than %d levels deep", maxDepth)
}
