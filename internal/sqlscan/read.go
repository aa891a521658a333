package sqlscan

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A syntax is one way to tell marks from what is in quotes and comments.
type syntax struct{ token *regexp.Regexp }

// markPatterns match the same in each syntax.
var markPatterns = []string{
	`\{\}`,
	`(?P<prefix>\?|\$|@p)(?P<number>[0-9]+)\b`,
	`\?`,
}

// strayPattern matches what is left over from a wrong reading: a backslash, or a quote that is not closed.
const strayPattern = "[\\\\'\"`]"

var (
	// standardSyntax is that of Postgres, SQLite and SQL Server.
	standardSyntax = newSyntax(
		`(?P<dollarQuote>\$(?:[\pL_]\w*)?\$)`,
		`::|@@\w*`, // a cast and a system variable, which are not names of placeholders
		`(?P<name>[:@$]\w+)`,

		// What follows is skipped, since it can hold any of the above.
		`--[^\n]*|/\*.*?\*/`,
		`[Ee]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|`+"`[^`]*`",
		bareName,
		`(?P<stray>`+strayPattern+`)`,
	)

	// mysqlSyntax has no names for placeholders, and no dollar quotes.
	mysqlSyntax = newSyntax(
		`/\*M?!`, // what is in an executable comment counts
		`#[^\n]*|--(?:\n|[\x00-\x20\x7f][^\n]*|\z)|/\*.*?\*/`,
		`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`+"`[^`]*`",
		bareName,
		`(?P<stray>`+strayPattern+`|\$|:[:\w])`,
	)
)

func newSyntax(patterns ...string) syntax {
	return syntax{regexp.MustCompile(`(?s)` + strings.Join(slices.Concat(markPatterns, patterns), "|"))}
}

// A reading is what one syntax makes of a statement. Only its numbered marks have their index.
type reading struct {
	marks       []mark
	hasNames    bool
	isMalformed bool // whether a database of that syntax would surely refuse the text
	err         error
}

func (s syntax) read(query string) reading {
	var r reading
	offset := 0
	for {
		rest := query[offset:]
		bounds := s.token.FindStringSubmatchIndex(rest)
		if bounds == nil {
			return r
		}
		group := func(name string) string { return string(s.token.ExpandString(nil, "${"+name+"}", rest, bounds)) }
		found := mark{start: offset + bounds[0], end: offset + bounds[1]}
		offset = found.end

		switch text := query[found.start:found.end]; {
		case text == slotStyle.prefix, text == questionStyle.prefix:
			found.style = style{prefix: text}
			r.marks = append(r.marks, found)
		case group("number") != "":
			number, err := strconv.ParseUint(group("number"), 10, 16)
			if err != nil || number == 0 {
				return malformed("placeholders are numbered from 1 to 65535")
			}
			found.style = style{prefix: group("prefix"), numbered: true}
			found.index = int(number) - 1
			r.marks = append(r.marks, found)
		case group("dollarQuote") != "":
			body, _, isClosed := strings.Cut(query[offset:], text)
			if !isClosed {
				return malformed("a dollar-quoted string is not closed")
			}
			offset += len(body) + len(text)
		case group("name") != "":
			r.hasNames = true
		case group("stray") != "":
			r.isMalformed = true
		}
	}
}

func malformed(reason string) reading { return reading{isMalformed: true, err: errors.New(reason)} }
