package allowlist

import (
	"context"
	"database/sql"
	"time"
)

// A Dialect is what [Tables] knows of one kind of database, for [NewTables]. Packages pgsql,
// mysql and sqlite each have one, and docs/architecture.md says how to write another.
type Dialect interface {
	Compile(Catalog) (Engine, error)
}

// A Catalog is all that a policy lists. A Dialect may keep and change it.
type Catalog struct {
	Tables    []Table
	Hidden    []Column // those that the program hid; Tables also hides the columns that hold their data
	Functions []string // beyond the dialect's own
	Tenant    string   // the name under which SQL reads the tenant, if there is one
}

// An Engine enforces one Catalog. It is safe for concurrent use.
type Engine interface {
	// Check returns a rejection unless query is one read-only query within the
	// catalog. The text is valid UTF-8, has no NUL and is at most 64 KiB.
	Check(query string) error

	// Run runs one read-only statement, and nothing else even if Check was wrong. It
	// runs nothing unless [Run.Granted] reports true. It passes each row to keep, which
	// takes ownership of it, until keep returns false. A mistake that the model can fix
	// is a rejection.
	Run(ctx context.Context, db *sql.DB, r Run, keep func(row []any) bool) (columns []string, err error)

	// These are documented on [Tables].
	Describe() string
	Grants(role string) (string, error)
	Verify(ctx context.Context, db *sql.DB) error
}

// A Preparer is an Engine that may change a query before it runs, as by writing out the visible
// columns in place of a star. [Tables] then calls Prepare, and not Check.
type Preparer interface {
	// Prepare takes what Check does. It returns a query whose text Check would accept, or a rejection.
	Prepare(query string) (Prepared, error)
}

// A Prepared is a checked query, with what its Engine has learnt of it. It never changes.
type Prepared interface {
	// String returns the text that is to run.
	String() string
}

// An Outliner is an Engine that can describe its tables one by one.
type Outliner interface {
	Outline() Outline
}

// A Run is one query with the limits of its sink.
type Run struct {
	Query, Tenant     string
	MaxRows, MaxBytes int // keep returns false for the first row past either, which tells the sink that there were more
	Timeout           time.Duration

	// Prepared is what a [Preparer] made of Query, so that it need not read the text again. It is
	// nil, or has another text, if an Engine that wraps it did the check or changed the query.
	Prepared Prepared

	granted bool
}

// Granted reports whether r comes from a sink, which has checked a grant. A program
// cannot make such a Run, so it cannot skip the sink by calling an Engine itself. An Engine
// that wraps another passes on the Run that it was given, or a changed copy. A copy stays
// granted whatever becomes of the grant, so an Engine must not keep one.
func (r Run) Granted() bool { return r.granted }

// MaxRowBytes is the size past which an Engine refuses a row before it copies it.
func (r Run) MaxRowBytes() int {
	const (
		textExpansion = 2 // bytes are sent in hexadecimal
		rowOverhead   = 1 << 20
	)
	return textExpansion*r.MaxBytes + rowOverhead
}

// A sinkEngine is an Engine as the sink reads it from a [Select]. Nothing else marks a Run as granted.
type sinkEngine struct {
	Engine
	prepared Prepared
}

func (e *sinkEngine) Run(ctx context.Context, db *sql.DB, r Run, keep func(row []any) bool) ([]string, error) {
	r.granted = true
	r.Prepared = e.prepared
	return e.Engine.Run(ctx, db, r, keep)
}
