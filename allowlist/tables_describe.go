package allowlist

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// An Outline is the description of a policy's tables, in parts. None has a line break.
type Outline struct {
	Rules  string // the dialect, and what a query may be
	Tables []TableOutline
}

// A TableOutline describes one table. Each part starts with its name, as a query must write it.
type TableOutline struct {
	Name  string
	Brief string // with the start of its comment
	Full  string // with its columns, their types, its keys and its comments
}

// String returns the rules, and a line for each table in full.
func (o Outline) String() string {
	return o.lines(func(table TableOutline) string { return table.Full })
}

func (o Outline) lines(part func(TableOutline) string) string {
	var out strings.Builder
	out.WriteString(o.Rules + "\n")
	for _, table := range o.Tables {
		out.WriteString(part(table) + "\n")
	}
	return out.String()
}

// Describe returns what a model needs to write a query: the dialect and its rules, and a line for
// each table with its visible columns, their types and enum values, the keys among them, and the
// comments. It names nothing hidden. For a large catalogue, use [Tables.ListTables].
func (t Tables) Describe() string {
	if t.r == nil {
		return ""
	}
	return t.r.engine.Describe()
}

// ListTables is like [Tables.Describe], but has of each table only its name and the start of its
// comment. Let the model ask for the rest with [Tables.DescribeTable].
func (t Tables) ListTables() string {
	return t.Outline().lines(func(table TableOutline) string { return table.Brief })
}

// DescribeTable returns the line that [Tables.Describe] has for one table. The name may be the
// model's: letter case and quotes count only where they tell two tables apart. Its error is a
// rejection, which reads the same for a hidden table as for one that does not exist.
func (t Tables) DescribeTable(name string) (string, error) {
	if t.r == nil {
		return "", refuse.Zero()
	}
	outline := t.Outline()
	if len(outline.Tables) == 0 { // the dialect describes its tables only all together
		return outline.Rules, nil
	}
	for _, form := range tableNameForms {
		found := outline.tablesNamed(name, form)
		if len(found) > 0 {
			return strings.Join(found, "\n"), nil
		}
	}
	var names []string
	for _, table := range outline.Tables {
		names = append(names, table.Name)
	}
	return "", refuse.New(sinksafe.CodeNotListed, "the table %s is not available; %s", refuse.Quote(name), typo.Offer(name, names))
}

// tableNameForms are the ways to compare two names, from the strictest.
var tableNameForms = []func(string) string{strings.TrimSpace, unquoted, withoutSchema}

var identifierQuotes = strings.NewReplacer(`"`, "", "`", "", "'", "", "[", "", "]", "")

func unquoted(name string) string { return identifierQuotes.Replace(typo.Fold(name)) }

func withoutSchema(name string) string {
	name = unquoted(name)
	return name[strings.LastIndex(name, ".")+1:]
}

// tablesNamed returns the full description of each table whose name has the same form.
func (o Outline) tablesNamed(name string, form func(string) string) []string {
	wanted := form(name)
	var found []string
	for _, table := range o.Tables {
		if form(table.Name) == wanted {
			found = append(found, table.Full)
		}
	}
	return found
}

// Outline returns the description in its parts. If the dialect's engine is no [Outliner], all of it is in Rules.
func (t Tables) Outline() Outline {
	if t.r == nil {
		return Outline{}
	}
	outliner, outlines := t.r.engine.(Outliner)
	if !outlines {
		return Outline{Rules: strings.TrimSpace(t.r.engine.Describe())}
	}
	outline := outliner.Outline()
	outline.Tables = slices.Clone(outline.Tables)
	return outline
}
