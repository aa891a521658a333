package check

import (
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// A nameKind is functions, operators, types or sampling methods, with those that need no option.
type nameKind struct {
	noun                string
	builtIn, extensions map[string]bool
}

var (
	functionKind = &nameKind{"function", functions, extensionFunctions}
	operatorKind = &nameKind{"operator", operators, extensionOperators}
	typeKind     = &nameKind{"type", types, extensionTypes}
	samplingKind = &nameKind{"sampling method", samplingMethods, nil}
)

// isDefault reports whether a name is a listed built-in one, with no schema or with the system's.
func isDefault(name syntax.Name, builtIn map[string]bool) bool {
	return builtIn[name.Name] && (name.Schema == "" || name.Schema == syntax.BuiltInSchema)
}

// isExtensions reports whether a name can be an extension's. That may be in any schema but the system's.
func (k *nameKind) isExtensions(name syntax.Name) bool {
	return k.extensions[name.Name] && name.Schema != syntax.BuiltInSchema && !name.HasDatabase()
}

// requireListed checks the dotted name of a function, an operator or a type.
func (c *checker) requireListed(kind *nameKind, dotted *syntax.Node) {
	name := dotted.DottedName()
	isColumnsType := kind == typeKind && c.policy.types.has(name)
	isListed := isDefault(name, kind.builtIn) || kind.isExtensions(name) || isColumnsType || c.policy.added[name]
	if !isListed {
		c.Refuse(dialect.Postgres.NoFunction(kind.noun, strings.Join(dotted.Names(), ".")))
	}
}
