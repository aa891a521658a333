package private

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// ErrExhausted means that SQLite has used up its memory or its stack.
var ErrExhausted = errors.New("sqlite: out of memory")

// CatchExhaustion turns a panic into [ErrExhausted], since a panic is how the driver reports it.
// The caller defers it.
func CatchExhaustion(err *error) {
	if recover() != nil {
		*err = ErrExhausted
	}
}

// Message returns SQLite's own words in an error.
func Message(err error) string {
	return strings.TrimPrefix(err.Error(), sqlite3.ERROR.Error()+": ")
}

// The kinds of name that [MissingName] returns.
const (
	Table    = "table"
	Column   = "column"
	Function = "function"
)

var missingName = regexp.MustCompile(`(?s)\A(?:no such (table|column|function): |cannot join using column )(.*?)(?: - .*)?\z`)

// MissingName returns what a message says that SQLite could not find. For any other, the kind is empty.
func MissingName(message string) (kind, name string) {
	groups := missingName.FindStringSubmatch(message)
	if groups == nil {
		return "", ""
	}
	return cmp.Or(groups[1], Column), groups[2]
}

// Offset returns the place in a query that an error is about, or -1.
func Offset(err error, query string) int {
	located, isSQLites := errors.AsType[*sqlite3.Error](err)
	if !isSQLites || located.SQL() == "" {
		return -1
	}
	return len(query) - len(located.SQL())
}
