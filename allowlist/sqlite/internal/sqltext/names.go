package sqltext

import (
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// MainSchema is the schema of a database's own tables, as against temporary and attached ones.
const MainSchema = "main"

// Fold lowers ASCII letters alone, as SQLite does to compare names.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// SameName reports whether SQLite takes two names for one.
func SameName(a, b string) bool { return len(a) == len(b) && Fold(a) == Fold(b) }

// HasName reports whether a name is among some names, as SQLite compares them.
func HasName(names []string, name string) bool { return dialect.SameName(SameName).In(names, name) }

// QuoteText returns text as a literal.
func QuoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// QuoteName returns a name in backticks, where SQLite cannot take it for a string.
func QuoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// unquoted returns a name or a string without its quotes, in its own letter case.
func (t Text) unquoted(i int) string {
	written := t.written(i)
	if !t.canName(i) || t.at(i).kind == word {
		return written
	}
	if written[0] == '[' {
		return strings.TrimSuffix(written[1:], "]")
	}
	quote := written[:1]
	return strings.ReplaceAll(strings.TrimSuffix(written[1:], quote), quote+quote, quote)
}
