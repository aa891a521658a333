package markdown

import (
	"bytes"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxTableCells        = 100_000
	maxDefinitionsInARow = 2000
)

// containerBytes are those of the markers of quotes and list items.
const containerBytes = " \t>-+*.)" + digits

// checkParseCost refuses what would cost the parser far more than its size. The parser fills
// every row of a table out to the header's width, looks at every open container on every line,
// and takes quadratic time over a paragraph of definitions. The counts here err on the high side.
func checkParseCost(source []byte) error {
	var (
		cells       int // in all tables so far
		columns     int // of the current table
		definitions int // since the last blank line
	)
	for line := range bytes.Lines(source) {
		content := trimStart(line, containerBytes)
		switch {
		case hasOnly(line, " \t\r\n"):
			columns = 0
			definitions = 0
		case bytes.Contains(line, []byte("]:")):
			definitions++
			if nestsFootnotesTooDeep(content) {
				return errTooDeep()
			}
		case hasOnly(content, " \t\r\n|-:"): // the row under a table's header
			columns = max(columns, bytes.Count(line, []byte("|"))+1)
		}
		cells += columns

		if definitions > maxDefinitionsInARow {
			return refuse.New(sinksafe.CodeTooLarge, "there are more than %d link definitions with no blank line", maxDefinitionsInARow)
		}
		if cells > maxTableCells {
			return refuse.New(sinksafe.CodeTooLarge, "the tables have more than %d cells", maxTableCells)
		}
		prefix := line[:len(line)-len(content)]
		if nestsTooDeep(line, prefix) {
			return errTooDeep()
		}
	}
	return nil
}

func hasOnly(text []byte, set string) bool { return len(trimStart(text, set)) == 0 }

// trimStart is bytes.TrimLeft for a set with no letter. It makes no table of the set, which
// costs more than the few bytes that most lines start with.
func trimStart(text []byte, set string) []byte {
	for len(text) > 0 && !startsLetter(text[0]) && oneOf(text[0], set) {
		text = text[1:]
	}
	return text
}

// nestsTooDeep reports whether the prefix of a line has the markers of too many containers.
func nestsTooDeep(line, prefix []byte) bool {
	if len(prefix) <= maxDepth {
		return false
	}
	if isRule := hasOnly(line, " -*\r\n"); isRule {
		return false
	}
	containers := 0
	for marker := range bytes.FieldsSeq(prefix) {
		containers += bytes.Count(marker, []byte(">"))
		if endsItemMarker := oneOf(marker[len(marker)-1], "-+*.)"); endsItemMarker {
			containers++
		}
	}
	return containers > maxDepth
}

// nestsFootnotesTooDeep reports whether a line that starts a footnote could open too many
// containers within that.
func nestsFootnotesTooDeep(content []byte) bool {
	for depth := 0; bytes.HasPrefix(content, []byte("[^")); depth++ {
		_, note, _ := bytes.Cut(content, []byte("]:"))
		content = bytes.TrimLeft(note, containerBytes)
		markers := note[:len(note)-len(content)]
		depth += len(bytes.Fields(markers)) + bytes.Count(markers, []byte(">"))
		if depth >= maxDepth {
			return true
		}
	}
	return false
}

func errTooDeep() error {
	return refuse.New(sinksafe.CodeTooDeep, "the text is nested more than %d levels deep", maxDepth)
}
