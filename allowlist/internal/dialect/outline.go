package dialect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxCommentBytes      = 1000
	maxBriefCommentBytes = 80
	maxEnumValues        = 100
)

// rules takes the product's name, and its cautions.
const rules = "Write one read-only %s query, of at most 64 KiB and with no parameters. " +
	"A long result is cut; page it with ORDER BY, LIMIT and OFFSET. %sOnly these tables and columns can be read:"

// cautions name what a model would expect to work, and does not.
var cautions = map[Product]string{
	MySQL:   "Name a subquery's columns within it, not after its alias. JSON_TABLE takes no subquery, and joins only with ON or a comma. ",
	MariaDB: "There is no ->, ->>, LATERAL, VALUES, MEDIAN or PERCENTILE_CONT; use json_value and windows. JSON_TABLE takes no subquery, and joins only with ON or a comma. ",
}

// A Spelling says how a query writes names, with quotes and a schema only where they are needed.
type Spelling struct {
	Table  func(allowlist.Table) string
	Column func(string) string
}

// Outline describes the tables of a Catalog, in the form of CREATE TABLE that models know best.
// It leaves out a partition whose parent is listed, since the parent has all of its rows.
func (p Product) Outline(tables []allowlist.Table, spelling Spelling) allowlist.Outline {
	outline := allowlist.Outline{Rules: fmt.Sprintf(rules, p, cautions[p])}
	for _, table := range tables {
		if table.PartitionOf.Name != "" {
			continue
		}
		name := oneLine(spelling.Table(table))
		outline.Tables = append(outline.Tables, allowlist.TableOutline{
			Name:  name,
			Brief: name + comment(table.Comment, maxBriefCommentBytes),
			Full:  name + oneLine(spelling.definition(table)) + comment(table.Comment, maxCommentBytes),
		})
	}
	return outline
}

// definition returns a table's columns and keys, in brackets.
func (s Spelling) definition(table allowlist.Table) string {
	var parts []string
	for _, name := range table.Columns {
		parts = append(parts, s.column(table, name))
	}
	if len(table.PrimaryKey) > 1 {
		parts = append(parts, "PRIMARY KEY "+s.list(table.PrimaryKey))
	}
	for _, key := range table.ForeignKeys {
		if len(key.Columns) > 1 {
			parts = append(parts, "FOREIGN KEY "+s.list(key.Columns)+" "+s.references(table, key))
		}
	}
	for _, index := range table.FullTextIndexes {
		parts = append(parts, "FULLTEXT "+s.list(index))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// column returns the definition of one column, with the keys that have no other.
func (s Spelling) column(table allowlist.Table, name string) string {
	details := table.Details[name]
	isOnly := func(key []string) bool { return slices.Equal(key, []string{name}) }

	words := []string{s.Column(name)}
	if details.Type != "" {
		words = append(words, details.Type)
	}
	if details.Base != "" {
		words = append(words, "DOMAIN OF "+details.Base)
	}
	if len(details.Fields) > 0 {
		words = append(words, "WITH FIELDS "+s.list(details.Fields))
	}
	switch {
	case isOnly(table.PrimaryKey):
		words = append(words, "PRIMARY KEY")
	case details.NotNull:
		words = append(words, "NOT NULL")
	}
	for _, key := range table.ForeignKeys {
		if isOnly(key.Columns) {
			words = AppendNew(words, s.references(table, key))
		}
	}
	if len(details.Values) > 0 {
		words = append(words, enumValues(details.Values))
	}
	return strings.Join(words, " ") + comment(details.Comment, maxCommentBytes)
}

func (s Spelling) references(from allowlist.Table, key allowlist.ForeignKey) string {
	target := allowlist.Table{Schema: cmp.Or(key.To.Schema, from.Schema), Name: key.To.Name}
	return "REFERENCES " + s.Table(target) + s.list(key.References)
}

func (s Spelling) list(columns []string) string {
	return "(" + strings.Join(Map(columns, s.Column), ", ") + ")"
}

func enumValues(values []string) string {
	shown := Map(values[:min(len(values), maxEnumValues)], quoteText)
	if len(values) > len(shown) {
		shown = append(shown, fmt.Sprintf("and %d more", len(values)-len(shown)))
	}
	return "IN (" + strings.Join(shown, ", ") + ")"
}

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// commentMarks keeps a comment's text from ending it, or from starting another.
var commentMarks = strings.NewReplacer("*/", "* /", "/*", "/ *")

// comment returns text as an SQL comment on one line, after a space; or nothing if there is no text.
func comment(text string, maxBytes int) string {
	text = strings.Join(strings.Fields(text), " ")
	if text == "" {
		return ""
	}
	text = refuse.Clip(text, maxBytes)
	text = commentMarks.Replace(commentMarks.Replace(text)) // twice, for marks that overlap
	return " /* " + text + " */"
}

// lineBreaks shows a break in a name or a value as its escape.
var lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func oneLine(text string) string { return lineBreaks.Replace(text) }
