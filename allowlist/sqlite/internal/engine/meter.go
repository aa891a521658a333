package engine

import (
	"context"
	"regexp/syntax"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/rawconn"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxSteps bounds the size of a subject times that of a pattern. At each bound, the worst
// arguments take about a second. A search of Paths has no pattern, and is metered only for the deadline.
var maxSteps = [sqltext.NumSearches]int64{
	sqltext.Substring:  1 << 34, // it compares many bytes at once
	sqltext.Characters: 1 << 26,
	sqltext.Wildcards:  1 << 28,
	sqltext.Regexp:     1 << 30,
	sqltext.Patch:      1 << 32, // a key and its value take several bytes
}

// A meter sees the arguments of each search before SQLite does. SQLite cannot be interrupted
// within a function, and looks at the clock only once in hundreds of calls, so the meter refuses
// a call that could take long, and any call after the deadline.
//
// SQLite computes a constant argument once, so the meter cannot pair each subject with its
// pattern. It takes the largest of each that the query has had for that kind of search.
type meter struct {
	subjects, patterns [sqltext.NumSearches]int64
	lastRegexp         string // so that a constant one is compiled once
	refusal            error
}

// define adds the meter's function to a connection. It returns its last argument unchanged.
func (m *meter) define(ctx context.Context, conn *sqlite3.Conn) (remove func(), err error) {
	const arguments = 3
	return rawconn.DefineFunction(conn, sqltext.MeterFunction, arguments, func(call sqlite3.Context, args ...sqlite3.Value) {
		search := sqltext.Search(args[0].Int())
		isPattern := args[1].Bool()
		value := args[2]
		m.record(search, isPattern, value)
		if m.refusal != nil || ctx.Err() != nil {
			call.ResultError(sqlite3.INTERRUPT)
			return
		}
		call.ResultValue(value)
	})
}

// record notes the size of one argument, and sets the refusal if the search could take long.
func (m *meter) record(search sqltext.Search, isPattern bool, value sqlite3.Value) {
	if !hasLength(value.Type()) {
		return
	}
	text := value.RawBlob()
	size := int64(len(text))
	switch {
	case !isPattern:
		m.subjects[search] = max(m.subjects[search], size)
	case search != sqltext.Regexp:
		m.patterns[search] = max(m.patterns[search], size)
	case string(text) != m.lastRegexp:
		m.lastRegexp = string(text)
		states := statesOf(value.Text())
		m.patterns[search] = max(m.patterns[search], states*states) // each state is compared with the others
	}
	if m.subjects[search]*m.patterns[search] > maxSteps[search] {
		m.refusal = refuse.New(sinksafe.CodeTooLarge, "the query searches a very long text for a long pattern; shorten one of them, as with substr")
	}
}

// maxStates is the size of a regular expression past which SQLite refuses it, by SQLite's own formula.
const maxStates = 75 + maxPatternBytes/2

// statesOf estimates how many states SQLite makes of a regular expression.
func statesOf(pattern string) int64 {
	if len(pattern) > maxPatternBytes {
		return maxStates
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return maxStates
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return maxStates
	}
	// Go merges alternatives and the items of a class, which SQLite does not.
	states := max(len(program.Inst), len(pattern))
	return int64(min(states, maxStates))
}
