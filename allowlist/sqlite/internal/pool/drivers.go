package pool

import (
	"context"
	"database/sql/driver"
	"regexp"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// abilities is what a driver offers beyond statements. modernc offers nothing on its connections,
// and neither does a wrapper that keeps the driver's connection to itself.
type abilities struct {
	innermost driver.Conn
	isDirect  bool // there is no wrapper, as far as can be seen

	ncruces  *sqlite3.Conn
	setLimit func(id sqlite3.LimitCategory, value int) (old int)
}

type (
	ncrucesConn interface{ Raw() *sqlite3.Conn }
	mattnConn   interface{ SetLimit(id, value int) int }
)

// maxWrappers ends the search in a wrapper that leads back to itself.
const maxWrappers = 8

func abilitiesOf(outer driver.Conn) abilities {
	found := abilities{innermost: outer, isDirect: true}
	for range maxWrappers {
		inner := dialect.Unwrap(found.innermost)
		if inner == nil {
			break
		}
		found = abilities{innermost: inner}
	}
	switch conn := found.innermost.(type) {
	case ncrucesConn:
		found.ncruces = conn.Raw()
		found.setLimit = conn.Raw().Limit
	case mattnConn:
		found.setLimit = func(id sqlite3.LimitCategory, value int) int { return conn.SetLimit(int(id), value) }
	}
	return found
}

// isNcrucesOrMattn reports whether the driver is known to be one of those two.
func (c *Conn) isNcrucesOrMattn() bool { return c.setLimit != nil }

// JudgesStatements reports whether the driver compiles only the first statement of a text, and says if it writes.
func (c *Conn) JudgesStatements() bool { return c.isNcrucesOrMattn() && c.isDirect }

// HasLimits reports whether [Conn.Limit] does anything.
func (c *Conn) HasLimits() bool { return c.isNcrucesOrMattn() }

// Limit lowers one of SQLite's limits, and returns how to undo that. A lower one stays as it is.
func (c *Conn) Limit(id sqlite3.LimitCategory, value int) (undo func()) {
	if !c.HasLimits() {
		return func() {}
	}
	const onlyAsk = -1
	old := c.setLimit(id, onlyAsk)
	c.setLimit(id, min(old, value))
	return func() { c.setLimit(id, old) }
}

// InterruptsEveryRow reports whether the end of a context stops the search for any row.
// With modernc it stops only that for the first.
func (c *Conn) InterruptsEveryRow() bool { return c.isNcrucesOrMattn() }

// IsNcruces reports whether the driver is known to be ncruces. That one bounds the memory of each
// connection, but looks for the end of a context only once in a thousand instructions.
func (c *Conn) IsNcruces() bool { return c.ncruces != nil }

// GivesStoredValues reports whether rows are read from SQLite itself, and not as a driver converts them.
func (c *Conn) GivesStoredValues() bool { return c.IsNcruces() && c.isDirect }

var convertedType = regexp.MustCompile(`(?i)date|time|bool`)

// MayConvert reports whether some driver may change the values of a column that has a declared type.
func MayConvert(declaredType string) bool { return convertedType.MatchString(declaredType) }

// DefineClock gives an ncruces connection a function that fails once ctx has ended, for as long as it is held.
func (c *Conn) DefineClock(ctx context.Context, name string) error {
	c.clock = name
	return c.ncruces.CreateFunction(name, 0, sqlite3.INNOCUOUS, func(call sqlite3.Context, _ ...sqlite3.Value) {
		if ctx.Err() != nil {
			call.ResultError(sqlite3.INTERRUPT)
		}
	})
}

// removeClock must come last, since SQLite removes no function while a statement is open.
func (c *Conn) removeClock() {
	if c.clock != "" {
		_ = c.ncruces.CreateFunction(c.clock, 0, 0, nil)
	}
}
