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
