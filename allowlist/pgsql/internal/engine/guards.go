package engine

import (
	"crypto/rand"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/batch"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/catalog"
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
var guardMark = "<" + rand.Text()[:markLength] + ">"

const markLength = 12 // of five random bits each

// statement returns SQL that fails if there is a problem, which makes the server skip the rest
// of the batch. Plain SQL cannot raise an error, so it casts the report to an integer.
func (g guard) statement(args ...string) batch.Statement {
	report := "concat('" + guardMark + g.name + " ', problem, '" + guardMark + "')"
	failing := "SELECT pg_catalog." + report + "::integer FROM (" + g.query + ") found(problem)"
	return batch.Statement{SQL: failing, Args: args}
}

// guardRefusal returns the error for a guard's report, or nil if the server's message has none.
func guardRefusal(message string) error {
	for _, g := range []guard{unlistedOverloads, tenantIsolation} {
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
			AND pg_catalog.concat(p.pronamespace::regnamespace, '.', p.proname) <> ALL ($2::text[]) AND NOT ` + catalog.InExtension,
	refuse: refuseOverload,
}

func refuseOverload(function string) error {
	refusal := refuse.New(sinksafe.CodeNotListed, "the name %s could mean a function that is not available; write pg_catalog.%s", refuse.Quote(function), function)
	refusal.Detail = "a schema on the search path has its own " + function + "; allowlist.WithFunctions allows it"
	return refusal
}
