package check

import (
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// A Usage is the names in a query that the database could lead elsewhere than the check assumed.
// Those that the program added are not among them.
type Usage struct {
	Tables    []string // those that are listed, quoted and with their schemas
	Functions []string // the built-in ones that are called with no schema

	ExtensionFunctions []syntax.Name
	ExtensionOperators []syntax.Name
	ExtensionSchemas   []string // that the query wrote before an extension's name

	Casts       []syntax.Name // to types that are not built in
	CastCalls   []syntax.Name // of one argument, which Postgres reads as casts if types have their names
	ColumnTypes []syntax.Name // the visible columns' types that those two can mean
	TypeSchemas []string      // the schemas of those in Casts

	// HasTableRows is whether one of the tables has a column whose type is a table's row. The name
	// of that type is the table's, which may be unlisted.
	HasTableRows bool
}

// A usageFinder gathers the Usage of one statement.
type usageFinder struct {
	Usage
	policy *Policy

	everyday         []string // the everydayOperators that it has met
	hasExtensionType bool
}

func (p *Policy) usageOf(statement *syntax.Node) Usage {
	f := usageFinder{policy: p}
	statement.Walk(f.visit)
	if f.hasExtensionType {
		for _, operator := range append(f.everyday, comparisons...) {
			f.addOperator(syntax.Name{Name: operator})
		}
	}
	return f.Usage
}

func (f *usageFinder) visit(n *syntax.Node) {
	switch n.Key {
	case "RangeVar":
		f.table(f.policy.resolveTable(n.TableName()))
	case "FuncCall":
		if !n.Has("agg_star") { // count(*) has no argument for an overload to fit better
			f.call(n.FunctionName(), len(n.List("args")))
		}
	case "ColumnRef":
		f.reference(n.List("fields"))
	case "typeName":
		f.cast(n.Type().Name)
	case "A_Expr":
		f.operator(n.Field("name").DottedName())
	case "operName", "useOp":
		f.operator(n.DottedName())
	}
}

func (f *usageFinder) table(name syntax.Name) {
	if f.policy.columns[name] != nil {
		f.Tables = dialect.AppendNew(f.Tables, name.Quoted())
	}
	if f.policy.types.withTableRows[name] {
		f.HasTableRows = true
	}
	if f.policy.types.withExtensions[name] {
		f.hasExtensionType = true
	}
}

func (f *usageFinder) call(function syntax.Name, arguments int) {
	switch {
	case f.policy.added[function]:
		return
	case functionKind.isExtensions(function):
		f.ExtensionFunctions = dialect.AppendNew(f.ExtensionFunctions, function)
		f.addSchema(function)
		f.hasExtensionType = f.hasExtensionType || !textFunctions[function.Name]
	case function.Schema == "":
		f.Functions = dialect.AppendNew(f.Functions, function.Name)
	default:
		return
	}
	if arguments == 1 && !isDefault(function, types) {
		f.CastCalls = dialect.AppendNew(f.CastCalls, function)
		f.addColumnTypes(function.Name)
	}
}

// reference notes x.x, which is the call x(x) if x is a function in FROM whose column has another name.
func (f *usageFinder) reference(parts []syntax.Node) {
	if len(parts) != 2 {
		return
	}
	name := parts[1].Unwrap().Get("sval")
	if functions[name] && name == parts[0].Unwrap().Get("sval") {
		f.call(syntax.Name{Name: name}, 1)
	}
}

func (f *usageFinder) cast(target syntax.Name) {
	if extensionTypes[target.Name] {
		f.hasExtensionType = true
	}
	if isDefault(target, types) || f.policy.added[target] {
		return
	}
	f.Casts = dialect.AppendNew(f.Casts, target)
	f.addColumnTypes(target.Name)
	if !f.policy.types.has(target) {
		f.addSchema(target)
		return
	}
	if target.Schema == "" {
		for _, schema := range f.policy.types.schemas[target.Name] {
			f.TypeSchemas = dialect.AppendNew(f.TypeSchemas, schema)
		}
	}
}

func (f *usageFinder) operator(name syntax.Name) {
	switch {
	case operatorKind.isExtensions(name):
		f.addOperator(name)
	case name.Schema == "" && everydayOperators[name.Name]:
		f.everyday = dialect.AppendNew(f.everyday, name.Name)
	}
}

func (f *usageFinder) addOperator(name syntax.Name) {
	if !f.policy.added[name] {
		f.ExtensionOperators = dialect.AppendNew(f.ExtensionOperators, name)
		f.addSchema(name)
	}
}

func (f *usageFinder) addSchema(of syntax.Name) {
	if of.Schema != "" {
		f.ExtensionSchemas = dialect.AppendNew(f.ExtensionSchemas, of.Schema)
	}
}

func (f *usageFinder) addColumnTypes(name string) {
	for _, schema := range f.policy.types.schemas[name] {
		f.ColumnTypes = dialect.AppendNew(f.ColumnTypes, syntax.Name{Schema: schema, Name: name})
	}
}
