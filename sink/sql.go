package sink

import (
	"context"
	"database/sql"
	"runtime"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/ctxerr"
	"github.com/sinksafe/sinksafe/param"
)

// A DB is a *sql.DB, a *sql.Tx or a *sql.Conn.
type DB interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// SQL runs bound statements, and queries that a model wrote. Query and Exec return
// the database's errors as they are, which can name its tables and hosts.
type SQL struct {
	core              *core
	db                DB
	maxRows, maxBytes int
}

const (
	defaultMaxRows        = 10_000
	defaultMaxResultBytes = 4 << 20
)

// An SQLOption is an [Option] or a setting for [SQL] alone.
type SQLOption interface{ applySQL(*SQL) }

type sqlOption func(*SQL)

func (o sqlOption) applySQL(s *SQL) { o(s) }
func (o Option) applySQL(s *SQL)    { o.apply(s.core) }

// NewSQL returns a sink for db.
func NewSQL(db DB, opts ...SQLOption) *SQL {
	s := &SQL{core: newCore(nil), db: db, maxRows: defaultMaxRows, maxBytes: defaultMaxResultBytes}
	for _, opt := range opts {
		opt.applySQL(s)
	}
	return s
}

// In returns the same sink, with the same permits, working in a transaction that
// the program began on the same database.
func (s *SQL) In(tx *sql.Tx) *SQL {
	in := *s
	in.db = tx
	return &in
}

// AllowQuery permits Query on the statements of q. It does not make q read-only:
// a statement that writes and returns rows still writes.
func (s *SQL) AllowQuery(q param.SQL) capability.Permit {
	return capability.NewPermit(s.core, "sql.query", q)
}

// AllowExec permits Exec on the statements of q.
func (s *SQL) AllowExec(q param.SQL) capability.Permit {
	return capability.NewPermit(s.core, "sql.exec", q)
}

// Query runs a statement that returns rows. The caller must close them. The
// timeout covers reading them too, so check their Err.
func (s *SQL) Query(ctx context.Context, g capability.Grant, stmt param.Statement) (*sql.Rows, error) {
	policy := stmt.Policy()
	return run(ctx, call{s.core, g, s.AllowQuery(policy), policy.String()}, func() (*sql.Rows, error) {
		ctx, cancel := context.WithTimeout(ctx, s.core.timeout)
		rows, err := s.db.QueryContext(ctx, stmt.String(), stmt.Args()...)
		if err != nil {
			err = ctxerr.Wrap(ctx, err)
			cancel()
			return nil, err
		}
		// Rows have no hook on Close, so their timer is freed once they are garbage.
		runtime.AddCleanup(rows, func(cancel context.CancelFunc) { cancel() }, cancel)
		return rows, nil
	})
}

// Exec runs a statement that returns no rows.
func (s *SQL) Exec(ctx context.Context, g capability.Grant, stmt param.Statement) (sql.Result, error) {
	policy := stmt.Policy()
	return run(ctx, call{s.core, g, s.AllowExec(policy), policy.String()}, func() (sql.Result, error) {
		ctx, cancel := context.WithTimeout(ctx, s.core.timeout)
		defer cancel()
		result, err := s.db.ExecContext(ctx, stmt.String(), stmt.Args()...)
		return result, ctxerr.Wrap(ctx, err)
	})
}
