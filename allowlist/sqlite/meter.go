package sqlite

import (
	"context"
	"regexp/syntax"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/sqlitetext"
)

// meterFunction returns its last argument. The sink puts it around the arguments of each search.
const meterFunction = "sinksafe_meter"

// maxSteps bounds the size of a subject times that of a pattern. At each bound, the worst
// arguments take about a second.
var maxSteps = [sqlitetext.Searches]int64{
	sqlitetext.Substring:  1 << 34, // it compares many bytes at once
	sqlitetext.Characters: 1 << 26,
	sqlitetext.Wildcards:  1 << 28,
	sqlitetext.Regexp:     1 << 30,
	sqlitetext.Patch:      1 << 32, // a key and its value take several bytes
}

// A meter sees the arguments of each search before SQLite does. SQLite cannot be interrupted
// within a function, and looks at the clock only once in hundreds of calls, so the meter refuses
// a call that could take long, and any call after the deadline.
//
// SQLite computes a constant argument once, so the meter cannot pair each subject with its
// pattern. It takes the largest of each that the query has had for that kind of search.
type meter struct {
	subjects, patterns [sqlitetext.Searches]int64
	lastRegexp         string
	refusal            error
}

// define adds the meter's function to a connection.
func (m *meter) define(ctx context.Context, c *sqlite3.Conn) (remove func(), err error) {
	return defineFunction(c, meterFunction, 3, func(call sqlite3.Context, args ...sqlite3.Value) {
		m.record(sqlitetext.Search(args[0].Int()), args[1].Bool(), args[2])
		if m.refusal != nil || ctx.Err() != nil {
			call.ResultError(sqlite3.INTERRUPT)
			return
		}
		call.ResultValue(args[2])
	})
}

func (m *meter) record(search sqlitetext.Search, isPattern bool, value sqlite3.Value) {
	if kind := value.Type(); kind != sqlite3.TEXT && kind != sqlite3.BLOB {
		return
	}
	text := value.RawBlob()
	size := int64(len(text))
	switch {
	case !isPattern:
		m.subjects[search] = max(m.subjects[search], size)
	case search != sqlitetext.Regexp:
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

// statesOf estimates how many states SQLite makes of a regular expression.
func statesOf(pattern string) int64 {
	const most = 75 + maxPatternBytes/2 // past which SQLite refuses it
	if len(pattern) > maxPatternBytes {
		return most
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return most
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return most
	}
	// Go merges alternatives and the items of a class, which SQLite does not.
	return int64(min(max(len(program.Inst), len(pattern)), most))
}
