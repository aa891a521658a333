package markdown

import (
	"bytes"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxCells  = 100_000
	maxInARow = 2000
	maxDepth  = 64
)

// checkShape refuses what would cost the parser far more than its size. It fills
// every row of a table out to the header's width, looks at every open container on
// every line, and takes quadratic time over a paragraph of definitions.
func checkShape(source []byte) error {
	cells, columns, definitions := 0, 0, 0
	for line := range bytes.Lines(source) {
		content := bytes.TrimLeft(line, " \t>-+*.)0123456789")
		switch {
		case len(bytes.TrimLeft(line, " \t\r\n")) == 0:
			columns, definitions = 0, 0
		case bytes.Contains(line, []byte("]:")):
			definitions++
		case len(bytes.TrimLeft(content, " \t\r\n|-:")) == 0:
			columns = max(columns, bytes.Count(line, []byte("|"))+1)
		}
		if definitions > maxInARow {
			return refuse.New(sinksafe.CodeTooLarge, "there are more than %d link definitions with no blank line", maxInARow)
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
