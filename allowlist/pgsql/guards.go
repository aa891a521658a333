package pgsql

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/pgbatch"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A guard is a query of the catalogue that gives a row for each problem. It runs in the batch
// of a model's query, ahead of it, so it judges that very database, role and moment.
type guard struct {
	name   string
	query  string
	refuse func(problem string) error
}

// guardMark surrounds a guard's report in the server's error. A model's query cannot guess it.
var guardMark = "<" + rand.Text()[:12] + ">"

// statement returns SQL that fails if there is a problem, which makes the server skip the rest
// of the batch. Plain SQL cannot raise an error, so it casts the report to an integer.
func (g guard) statement(args ...string) pgbatch.Statement {
	report := "concat('" + guardMark + g.name + " ', problem, '" + guardMark + "')"
	return pgbatch.Statement{SQL: "SELECT pg_catalog." + report + "::integer FROM (" + g.query + ") found(problem)", Args: args}
}

// guardRefusal returns the error for a guard's report, or nil if the server's message has none.
func guardRefusal(message string) error {
	for _, g := range []guard{unlistedOverloads, isolation} {
		_, rest, found := strings.Cut(message, guardMark+g.name+" ")
		if found {
			problem, _, _ := strings.Cut(rest, guardMark)
			return g.refuse(problem)
		}
	}
	return nil
}

// unlistedOverloads takes the names of built-in functions, and the functions that the policy
// adds. Postgres prefers a function whose arguments fit better, wherever it is on the search
// path. An extension's overload, such as max(citext), is the same function for its own type.
var unlistedOverloads = guard{
	name: "function",
	query: `SELECT p.proname FROM pg_catalog.pg_proc p
		WHERE p.proname = ANY ($1::name[]) AND p.pronamespace <> 'pg_catalog'::regnamespace::oid AND pg_catalog.pg_function_is_visible(p.oid)
			AND pg_catalog.concat(p.pronamespace::regnamespace, '.', p.proname) <> ALL ($2::text[]) AND NOT ` + inExtension,
	refuse: func(function string) error {
		r := refuse.New(sinksafe.CodeNotListed, "the name %s could mean a function that is not available; write pg_catalog.%s", refuse.Quote(function), function)
		r.Detail = "a schema on the search path has its own " + function + "; allowlist.WithFunctions allows it"
		return r
	},
}

// inExtension is true if the function p belongs to an extension.
const inExtension = `EXISTS (SELECT FROM pg_catalog.pg_depend d
	WHERE d.classid = 'pg_catalog.pg_proc'::regclass::oid AND d.objid = p.oid AND d.deptype = 'e' OFFSET 0)`

// A usage is what a query names.
type usage struct {
	tables    []string // those that are listed, quoted and with their schemas
	functions []string // the built-in ones that have no schema
}

func (e *engine) usageOf(query string) (usage, error) {
	t := trees.Get().(*tree)
	defer t.release()
	statement, err := t.parse(query)
	if err != nil {
		return usage{}, err
	}
	var used usage
	walk(statement, func(n *node) {
		switch n.Key {
		case "RangeVar":
			schema, relation := text(n, "schemaname"), text(n, "relname")
			table := name{cmp.Or(schema, e.schemaOf(relation)), relation}
			if e.columns[table] != nil {
				used.tables = appendNew(used.tables, table.quoted())
			}
		case "FuncCall":
			function := qualified(words(list(n, "funcname")))
			if function.schema == "" && !e.added[function] && !has(n, "agg_star") { // count(*) has no argument to fit
				used.functions = appendNew(used.functions, function.name)
			}
		}
	})
	return used, nil
}

func appendNew(set []string, item string) []string {
	if slices.Contains(set, item) {
		return set
	}
	return append(set, item)
}
