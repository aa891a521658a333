package engine

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"

	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/batch"
)

// A guard is a query of the catalogue that gives a row for each problem. It runs in the batch
// of a model's query, ahead of it, so it judges that very database, role and moment.
type guard struct {
	name   string
	query  string
	refuse func(problem string) error

	// doubts, unless it is empty, is the FROM and WHERE of a simpler query that has a row wherever
	// there could be a problem. It takes only the first argument. Planning a guard costs more than
	// running most queries, so this goes first, and the guard runs only if it finds a row.
	doubts string
}

var guards = []*guard{unlistedOverloads, extensionSchemas, extensionFunctions, extensionOperators, casts, castCalls, unlistedColumns, tenantIsolation}

// These mark what a guard reports in the server's error. A model's query cannot guess them.
var (
	problemMark = "<" + rand.Text()[:markLength] + ">"
	doubtMark   = "<" + rand.Text()[:markLength] + ">"
)

const markLength = 12 // of five random bits each

// A question is a guard with its arguments.
type question struct {
	*guard
	args []string
}

func (g *guard) ask(args ...string) question { return question{g, args} }

// exactly returns SQL that fails if there is a problem, which makes the server skip the rest
// of the batch. Plain SQL cannot raise an error, so it casts the report to an integer.
func (q question) exactly() batch.Statement {
	report := "concat('" + problemMark + q.name + " ', problem, '" + problemMark + "')"
	failing := "SELECT pg_catalog." + report + "::integer FROM (" + q.query + ") found(problem)"
	return batch.Statement{SQL: failing, Args: q.args}
}

// quickly returns SQL that fails if there is a doubt.
func (q question) quickly() batch.Statement {
	failing := "SELECT pg_catalog.concat('" + doubtMark + q.name + " ')::integer FROM " + q.doubts
	return batch.Statement{SQL: failing, Args: q.args[:1]}
}

// A guarding is what goes ahead of one query.
type guarding struct {
	first     []batch.Statement
	questions []question
	doubted   *sync.Map // the engine's
}

// quickly asks each question in its quick form, unless that has not been enough before.
func (g guarding) quickly() []batch.Statement {
	setup := slices.Clone(g.first)
	for _, q := range g.questions {
		_, wasDoubted := g.doubted.Load(q.guard)
		if wasDoubted || q.doubts == "" {
			setup = append(setup, q.exactly())
		} else {
			setup = append(setup, q.quickly())
		}
	}
	return setup
}

// retry asks every question exactly if an error reports a doubt, and otherwise returns nil.
func (g guarding) retry(err error) []batch.Statement {
	if !strings.Contains(err.Error(), doubtMark) {
		return nil
	}
	setup := slices.Clone(g.first)
	for _, q := range g.questions {
		if strings.Contains(err.Error(), doubtMark+q.name+" ") {
			g.doubted.Store(q.guard, true)
		}
		setup = append(setup, q.exactly())
	}
	return setup
}

// guardRefusal returns the error for a guard's report, or nil if the server's message has none.
func guardRefusal(message string) error {
	for _, g := range guards {
		_, rest, found := strings.Cut(message, problemMark+g.name+" ")
		if found {
			problem, _, _ := strings.Cut(rest, problemMark)
			return g.refuse(problem)
		}
	}
	return nil
}
