package syntax

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// BuiltInSchema is the schema of Postgres's own tables, functions, operators and types.
const BuiltInSchema = "pg_catalog"

// A Name is that of a table, a function, an operator or a type. Its Schema may be empty.
type Name struct{ Schema, Name string }

// NameOf joins the parts of a dotted name. With more than two, the schema has a NUL in it,
// and so matches nothing.
func NameOf(parts []string) Name {
	last := len(parts) - 1
	return Name{Schema: strings.Join(parts[:last], "\x00"), Name: parts[last]}
}

// Quoted returns the name with its schema if it has one, both in quotes.
func (n Name) Quoted() string {
	if n.Schema == "" {
		return dialect.Quote(n.Name)
	}
	return dialect.Quote(n.Schema) + "." + dialect.Quote(n.Name)
}

// HasDatabase reports whether the name was written with more than two parts.
func (n Name) HasDatabase() bool { return strings.Contains(n.Schema, "\x00") }

// DottedName reads a list of names as one.
func (n *Node) DottedName() Name {
	if len(n.Items) <= 1 { // which needs no allocation
		return Name{Name: n.LastName()}
	}
	return NameOf(n.Names())
}

// FunctionName returns the name in a FuncCall.
func (n *Node) FunctionName() Name { return n.Field("funcname").DottedName() }

// TableName returns the name in a RangeVar, as it was written.
func (n *Node) TableName() Name { return Name{Schema: n.Get("schemaname"), Name: n.Get("relname")} }

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// Spell quotes a name if a query must.
func Spell(name string) string {
	if plainName.MatchString(name) && !isReserved(name) {
		return name
	}
	return dialect.Quote(name)
}

// isReserved reports whether a word is a keyword that cannot name a column.
func isReserved(word string) bool {
	scanned, err := scan(word)
	if err != nil {
		return true
	}
	kind := scanned.Tokens[0].KeywordKind.String()
	return kind == "RESERVED_KEYWORD" || kind == "TYPE_FUNC_NAME_KEYWORD"
}
