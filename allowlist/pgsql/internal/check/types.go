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
	schemas        map[string][]string          // by name, of each type that is not built in
	shapes         map[string]*scope.Shape      // by name, of the same types; nil where two schemas differ
	rows           map[syntax.Name]*scope.Shape // of each composite type
	withExtensions map[syntax.Name]bool         // the tables that have a column of an extension's type
	withTableRows  map[syntax.Name]bool         // and those that have one of a table's row type
}

// addTypes notes the types of the tables' visible columns, and gives each column its shape.
func (p *Policy) addTypes(tables []allowlist.Table) {
	p.types = columnTypes{
		schemas:        map[string][]string{},
		shapes:         map[string]*scope.Shape{},
		rows:           map[syntax.Name]*scope.Shape{},
		withExtensions: map[syntax.Name]bool{},
		withTableRows:  map[syntax.Name]bool{},
	}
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
			if base.Name.Name == "record" {
				p.types.withTableRows[key] = true
			}
			if p.isRevealing(base.Name) {
				continue
			}
			p.columns[key][i].Shape = p.types.addColumn(declared, base, details)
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

// addColumn notes a column's type and the base beneath its domains, and returns the column's shape.
func (t columnTypes) addColumn(declared, base syntax.Type, details allowlist.ColumnDetails) *scope.Shape {
	var ofBase *scope.Shape
	switch {
	case base.Name.Name == "":
		return nil
	case len(details.Fields) > 0:
		if t.rows[base.Name] == nil {
			t.rows[base.Name] = newRow(details.Fields)
		}
		ofBase = t.rows[base.Name]
	case len(details.Values) > 0:
		ofBase = plain
	default:
		ofBase = shapeOfKnown(base.Name)
	}
	t.add(base.Name, ofBase)

	ofColumn := ofBase
	if base.IsArray {
		ofColumn = arrayOf(ofBase)
	}
	switch {
	case declared.Name == base.Name:
	case ofColumn == plain || !base.IsArray:
		t.add(declared.Name, ofColumn)
	case !declared.IsArray: // an array of this domain would have arrays for its elements
		ofColumn = &scope.Shape{Element: ofBase}
		t.add(declared.Name, ofColumn)
	default: // Base does not say whether the domain is itself an array
		t.add(declared.Name, nil)
		return nil
	}
	return ofColumn
}

func (t columnTypes) add(name syntax.Name, shape *scope.Shape) {
	isBuiltIn := name.Schema == syntax.BuiltInSchema || isDefault(name, types)
	if name.Name == "" || isBuiltIn {
		return
	}
	t.schemas[name.Name] = dialect.AppendNew(t.schemas[name.Name], cmp.Or(name.Schema, publicSchema))
	if earlier, isNoted := t.shapes[name.Name]; isNoted && earlier != shape {
		shape = nil
	}
	t.shapes[name.Name] = shape
}

// shapeOfKnown returns the shape of a built-in type or an extension's.
func shapeOfKnown(name syntax.Name) *scope.Shape {
	isBuiltIn := isDefault(name, types)
	switch {
	case isBuiltIn && name.Name == "tsvector":
		return document
	case isBuiltIn || extensionTypes[name.Name]:
		return plain
	}
	return nil
}

// shapeOfType returns the shape of a type that a query names.
func (p *Policy) shapeOfType(t syntax.Type) *scope.Shape {
	var shape *scope.Shape
	switch {
	case p.addedNames[t.Name.Name]:
	case p.types.has(t.Name) && !isDefault(t.Name, types):
		shape = p.types.shapes[t.Name.Name]
	default:
		shape = shapeOfKnown(t.Name)
	}
	if t.IsArray {
		return arrayOf(shape)
	}
	return shape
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
