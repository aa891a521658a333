package engine

import (
	"context"
	"database/sql"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/check"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/pool"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// A snapshot is what an engine has learnt of one version of a database's schema.
type snapshot struct {
	*catalog.Database
	file    string
	version int
	schema  check.Schema

	isExact      bool                // the listed tables are just as the check's copies have them
	parsesTimes  bool                // the driver takes text for a time, even with no declared type
	plainColumns map[check.Read]bool // those that no driver converts by their declared type
	sharedTables []error
	tenantViews  tenantViews

	replicaInUse sync.Mutex
	isSpent      atomic.Bool // the replica has run out of memory
}

// snapshots has the latest snapshot of each pool that is still in use.
type snapshots struct {
	mu     sync.Mutex
	byPool map[weak.Pointer[sql.DB]]*snapshot
}

func (s *snapshots) get(db *sql.DB) *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byPool[weak.Make(db)]
}

func (s *snapshots) set(db *sql.DB, latest *snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := map[weak.Pointer[sql.DB]]*snapshot{}
	for key, other := range s.byPool {
		if key.Value() != nil {
			kept[key] = other
		}
	}
	kept[weak.Make(db)] = latest
	s.byPool = kept
}

// snapshotOf returns the snapshot for a connection that is pinned at a version, and the names of
// that connection's temporary tables.
func (e *Engine) snapshotOf(ctx context.Context, db *sql.DB, conn *pool.Conn, version int) (_ *snapshot, temporary []string, err error) {
	file, temporary, err := catalog.Files(conn)
	if err != nil {
		return nil, nil, err
	}
	live := e.snapshots.get(db)
	if live != nil && live.version == version && live.file == file && !live.isSpent.Load() {
		return live, temporary, nil
	}

	database, err := catalog.Read(ctx, conn)
	if err != nil {
		return nil, nil, err
	}
	live = &snapshot{Database: database, file: file, version: version}
	runtime.AddCleanup(live, (*catalog.Database).Close, database) // its memory is not Go's
	if err := e.study(ctx, conn, live); err != nil {
		return nil, nil, err
	}
	e.snapshots.set(db, live)
	return live, temporary, nil
}

// study compares a new snapshot with the policy.
func (e *Engine) study(ctx context.Context, conn *pool.Conn, live *snapshot) error {
	live.schema = check.Schema{Views: live.Views(), Has: live.Has, ModuleOf: live.ModuleOf, HasFullText: live.HasFullText}
	live.isExact = len(live.Drift(e.listed.Tables)) == 0 && !slices.ContainsFunc(e.listed.Tables, live.differsFrom)
	live.plainColumns = plainColumnsOf(live.Database, e.listed.Tables)

	var err error
	live.tenantViews, live.sharedTables, err = e.findTenantViews(live.Database)
	if err != nil {
		return err
	}
	live.parsesTimes, err = conn.ParsesTimes(ctx)
	return err
}

func plainColumnsOf(live *catalog.Database, tables []allowlist.Table) map[check.Read]bool {
	plain := map[check.Read]bool{}
	for _, table := range tables {
		for column, declared := range live.DeclaredTypes(table.Name) {
			plain[check.Read{Table: table.Name, Column: column}] = !pool.MayConvert(declared)
		}
	}
	return plain
}

// mayConvert reports whether a driver could turn a value that a query reads into a time or a boolean.
func (s *snapshot) mayConvert(query *check.Query) bool {
	return s.parsesTimes || slices.ContainsFunc(query.Reads, func(read check.Read) bool { return !s.plainColumns[read] })
}

// differsFrom reports whether a listed table has its visible columns in another order or spelling
// than the policy's, or is a virtual table, with columns of its own that a policy may not know.
func (s *snapshot) differsFrom(table allowlist.Table) bool {
	visible := dialect.SameName(sqltext.SameName).Without(s.ColumnsOf(table.Name), table.Hidden)
	isUnknownKind := s.ModuleOf(table.Name) != "" && len(table.FullText.Columns) == 0
	return isUnknownKind || !slices.Equal(visible, table.Columns)
}

// confirm compiles a query on the replica.
func (s *snapshot) confirm(ctx context.Context, policy *check.Policy, query string) (*check.Query, error) {
	s.replicaInUse.Lock()
	defer s.replicaInUse.Unlock() // this also keeps s from its cleanup until the end
	if s.isSpent.Load() {
		return nil, unavailable(private.ErrExhausted)
	}
	s.Replica.SetInterrupt(ctx)
	confirmed, err := policy.Confirm(s.Replica, query, &s.schema)
	if errors.Is(err, private.ErrExhausted) {
		s.isSpent.Store(true)
	}
	return confirmed, asDrift(err)
}

// refuseShadows refuses a statement that would read a temporary table in the place of the database's own.
func (s *snapshot) refuseShadows(statement string, temporary []string) error {
	for _, name := range temporary {
		if s.Has(name) && sqltext.Read(statement).Mentions(sqltext.Fold(name)) {
			return asDrift(dialect.NoTable("temp."+name, nil))
		}
	}
	return nil
}
