package engine

import (
	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/batch"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/check"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// questionsOfNames returns what the server must confirm, for a query's names to mean what the check assumed.
func (e *Engine) questionsOfNames(used check.Usage) []question {
	var questions []question
	added := batch.Array(e.listed.Functions)
	schemas := batch.Array(dialect.Map(used.ExtensionSchemas, dialect.Quote))
	columnTypes := quotedArray(used.ColumnTypes)

	if len(used.Functions) > 0 {
		questions = append(questions, unlistedOverloads.ask(batch.Array(used.Functions), added))
	}
	if len(used.ExtensionSchemas) > 0 {
		questions = append(questions, extensionSchemas.ask(batch.Array(used.ExtensionSchemas)))
	}
	if len(used.ExtensionFunctions) > 0 {
		all, bare := nameArrays(used.ExtensionFunctions)
		questions = append(questions, extensionFunctions.ask(all, added, bare, schemas))
	}
	if len(used.ExtensionOperators) > 0 {
		all, bare := nameArrays(used.ExtensionOperators)
		questions = append(questions, extensionOperators.ask(all, added, bare, schemas))
	}
	if len(used.Casts) > 0 {
		questions = append(questions, casts.ask(quotedArray(used.Casts), columnTypes))
	}
	if len(used.CastCalls) > 0 {
		questions = append(questions, castCalls.ask(quotedArray(used.CastCalls), columnTypes))
	}
	return questions
}

// nameArrays returns the names without their schemas, and those of them that had none.
func nameArrays(names []syntax.Name) (all, bare string) {
	var allNames, bareNames []string
	for _, name := range names {
		allNames = append(allNames, name.Name)
		if name.Schema == "" {
			bareNames = append(bareNames, name.Name)
		}
	}
	return batch.Array(allNames), batch.Array(bareNames)
}

func quotedArray(names []syntax.Name) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = name.Quoted()
	}
	return batch.Array(quoted)
}

const (
	builtInSchemaOID = `'pg_catalog'::regnamespace::oid`

	// otherFunctions are those with the names $1 that are not built in.
	otherFunctions = `pg_catalog.pg_proc p WHERE p.proname = ANY ($1::name[]) AND p.pronamespace <> ` + builtInSchemaOID

	// functionIsUnlisted is true unless the function p is among $2, which the program added.
	functionIsUnlisted = `pg_catalog.concat(p.pronamespace::regnamespace, '.', p.proname) <> ALL ($2::text[])`
)

// unlistedOverloads takes the names of built-in functions, and what the program added. Postgres
// prefers a function whose arguments fit better, wherever it is on the search path. An extension's
// overload, such as max(citext), is the same function for its own type.
var unlistedOverloads = &guard{
	name: "function",
	query: `SELECT p.proname FROM ` + otherFunctions + ` AND pg_catalog.pg_function_is_visible(p.oid)
		AND ` + functionIsUnlisted + ` AND NOT ` + catalog.InExtension("pg_proc", "p.oid"),
	doubts: otherFunctions,
	refuse: func(name string) error { return refuseOther("function", name, "write pg_catalog."+name) },
}

// extensionSchemas takes the schemas that a query wrote before an extension's name. Each must be
// on the search path, or the server's errors would tell which other schemas exist.
var extensionSchemas = &guard{
	name:  "schema",
	query: `SELECT s FROM pg_catalog.unnest($1::name[]) s WHERE s <> ALL (pg_catalog.current_schemas(false))`,
	refuse: func(name string) error {
		return refuse.New(sinksafe.CodeNotListed, "nothing in the schema %s can be called or cast to; leave the schema out", refuse.Quote(name))
	},
}

// extensionFunctions takes the names of the extensions' functions, what the program added, the names
// that were written with no schema, and the schemas of the others. Only those extensions may answer to them.
var extensionFunctions = &guard{
	name: "extension",
	query: `SELECT p.proname FROM ` + otherFunctions + `
		AND (p.proname = ANY ($3::name[]) AND pg_catalog.pg_function_is_visible(p.oid) OR p.pronamespace = ANY ($4::regnamespace[]::oid[]))
		AND ` + functionIsUnlisted + ` AND NOT ` + catalog.InExtension("pg_proc", "p.oid", check.Extensions...),
	refuse: func(name string) error { return refuseOther("function", name, doWithout) },
}

// otherOperators are those with the names $1 that are not built in.
const otherOperators = `pg_catalog.pg_operator o WHERE o.oprname = ANY ($1::name[]) AND o.oprnamespace <> ` + builtInSchemaOID

// extensionOperators takes the same for operators. Where the name is also built in, the application's
// own operator is trusted like any other overload, unless it takes what an extension's does: one of
// its types, or text for those of pg_trgm.
var extensionOperators = &guard{
	name: "operator",
	query: `SELECT o.oprname FROM ` + otherOperators + `
		AND (o.oprname = ANY ($3::name[]) AND pg_catalog.pg_operator_is_visible(o.oid) OR o.oprnamespace = ANY ($4::regnamespace[]::oid[]))
		AND pg_catalog.concat(o.oprnamespace::regnamespace, '.', o.oprname) <> ALL ($2::text[]) AND NOT ` + catalog.InExtension("pg_operator", "o.oid") + `
		AND (o.oprname = ANY ('` + batch.Array(check.OnlyExtensionsOperators()) + `'::name[]) OR EXISTS (
			SELECT FROM pg_catalog.pg_type t WHERE t.oid IN (o.oprleft, o.oprright)
				AND (t.typname = ANY ('` + batch.Array(check.ExtensionTypes) + `'::name[]) OR t.typcategory = 'S' AND o.oprname IN ('%', '<->')) OFFSET 0))`,
	doubts: otherOperators,
	refuse: func(name string) error { return refuseOther("operator", name, doWithout) },
}

// otherTypes are those that the names $1 mean, but for the built-in ones, the extensions', and the
// visible columns' types $2.
var otherTypes = `pg_catalog.pg_type t
	WHERE t.oid = ANY (ARRAY(SELECT pg_catalog.to_regtype(written)::oid FROM pg_catalog.unnest($1::text[]) written))
		AND t.typnamespace <> ` + builtInSchemaOID + ` AND NOT ` + catalog.InExtension("pg_type", "t.oid", check.Extensions...) + `
		AND NOT EXISTS (SELECT FROM pg_catalog.unnest($2::text[]) listed
			WHERE pg_catalog.parse_ident(listed) = pg_catalog.parse_ident(t.typnamespace::regnamespace::text) || t.typname::text OFFSET 0)`

// casts keeps the search path from leading a cast to a hidden column's type, or to a table's row.
var casts = &guard{
	name:  "cast",
	query: `SELECT t.typname FROM ` + otherTypes,
	refuse: func(name string) error {
		return refuseOther("type", name, "write it with its schema, or leave the cast out")
	},
}

// castCalls does the same for calls such as rank('gold'), which are casts if a type has the name,
// unless that is a row's.
var castCalls = &guard{
	name:   "call",
	query:  `SELECT t.typname FROM ` + otherTypes + ` AND t.typtype <> 'c'`,
	doubts: `pg_catalog.unnest($1::text[]) written WHERE pg_catalog.to_regtype(written) IS NOT NULL`,
	refuse: func(name string) error { return refuseOther("type", name, "write pg_catalog."+name) },
}

const doWithout = "write the query without it"

// refuseOther refuses a name that the database could read as something of the application's own.
func refuseOther(kind, name, advice string) error {
	refusal := refuse.New(sinksafe.CodeNotListed, "the name %s could mean something that is not available; %s", refuse.Quote(name), advice)
	refusal.Detail = "a schema on the search path has its own " + kind + " " + name + "; allowlist.WithFunctions allows it"
	return refusal
}
