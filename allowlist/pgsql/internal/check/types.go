package check

import (
	"cmp"
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// revealingTypes are those to which no query may cast, even if a visible column has one or a
// domain of one. They look names up in the catalogue, or show the columns of a table.
var revealingTypes = dialect.Words(`record aclitem
	regclass regcollation regdictionary regnamespace regoper regoperator regproc regprocedure regrole regtype`)

// columnTypes is what the types of the visible columns allow.
type columnTypes struct {
	schemas        map[string][]string  // by name, of each type that is not built in
	notPlain       map[string]bool      // those of their names whose shape is not plain
	withExtensions map[syntax.Name]bool // the tables that have a column of an extension's type
}

// addTypes notes the types of the tables' visible columns, and gives each column its shape.
func (p *Policy) addTypes(tables []allowlist.Table) {
	p.types = columnTypes{schemas: map[string][]string{}, notPlain: map[string]bool{}, withExtensions: map[syntax.Name]bool{}}
	parsed := map[string]syntax.Type{} // many columns have one type
	parse := func(spelling string) syntax.Type {
		if _, isParsed := parsed[spelling]; !isParsed {
			parsed[spelling] = syntax.ParseType(spelling)
		}
		return parsed[spelling]
	}

	for _, table := range tables {
		key := syntax.Name{Schema: table.Schema, Name: table.Name}
		for i, column := range table.Columns {
			details := table.Details[column]
			declared := parse(details.Type)
			base := parse(cmp.Or(details.Base, details.Type))
			if p.isRevealing(base.Name) {
				continue
			}
			shape := shapeOfColumn(base, details)
			p.columns[key][i].Shape = shape
			p.types.add(declared.Name, shape)
			p.types.add(base.Name, shape)
			if extensionTypes[base.Name.Name] {
				p.types.withExtensions[key] = true
			}
		}
	}
}

// isRevealing reports whether a type is among the revealingTypes, or is the row type of a listed table.
func (p *Policy) isRevealing(name syntax.Name) bool {
	asTable := syntax.Name{Schema: cmp.Or(name.Schema, publicSchema), Name: name.Name}
	return revealingTypes[name.Name] || p.columns[asTable] != nil
}

func (t columnTypes) add(name syntax.Name, shape *scope.Shape) {
	isBuiltIn := name.Schema == syntax.BuiltInSchema || isDefault(name, types)
	if name.Name == "" || isBuiltIn {
		return
	}
	t.schemas[name.Name] = dialect.AppendNew(t.schemas[name.Name], cmp.Or(name.Schema, publicSchema))
	if shape != plain {
		t.notPlain[name.Name] = true
	}
}

// has reports whether a name, with or without a schema, can be that of a visible column's type.
func (t columnTypes) has(name syntax.Name) bool {
	schemas := t.schemas[name.Name]
	if name.Schema == "" {
		return len(schemas) > 0
	}
	return slices.Contains(schemas, name.Schema)
}

// TypeSchemas returns the schemas of the visible columns' types, which a role must be able to look into.
func (p *Policy) TypeSchemas() []string {
	var all []string
	for _, schemas := range p.types.schemas {
		all = append(all, schemas...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
