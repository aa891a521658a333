package pgsql_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/sink"
)

const (
	endlessQuery = "SELECT count(*) FROM generate_series(1, 10000) a, generate_series(1, 10000) b, generate_series(1, 10000) c"

	endlessBackends = `SELECT pid FROM pg_stat_activity
		WHERE datname = current_database() AND state = 'active' AND query LIKE '%generate_series%' AND pid <> pg_backend_pid()`
)

// awaitEndless waits until the server is running the endless query, or until it no longer is.
func awaitEndless(t *testing.T, db *pgtest.Database, running bool) {
	t.Helper()
	require.Eventually(t, func() bool {
		found := len(sqltest.Direct(t, db.DB, endlessBackends).Rows) > 0
		return found == running
	}, time.Minute, 10*time.Millisecond)
}

// startEndless returns once the server is running the endless query.
func startEndless(ctx context.Context, t *testing.T, db *pgtest.Database, pool *sql.DB) <-chan error {
	guarded := sink.NewSQL(pool, sink.WithTimeout(time.Hour))
	grant := capability.New(guarded.AllowSelect(policy))
	query := must.Get(policy.Check(endlessQuery))
	outcome := make(chan error, 1)
	go func() { outcome <- errOf(guarded.Select(ctx, grant, query)) }()
	awaitEndless(t, db, true)
	return outcome
}

// The server ignores a cancel request that arrives between two messages of a batch.
func TestACancelledQueryStopsThoughTheCancelRequestIsLost(t *testing.T) {
	db := pgtest.New(t, "")
	config := db.Config.Copy()
	var loseNext atomic.Bool
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if loseNext.Swap(false) {
			return nil, errors.New("the cancel request is lost")
		}
		return db.Config.DialFunc(ctx, network, address)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	outcome := startEndless(ctx, t, db, pgtest.Open(t, config))

	loseNext.Store(true)
	cancel()
	require.ErrorIs(t, <-outcome, context.Canceled)
	awaitEndless(t, db, false)
}

// A patientConn waits for the server's own error when a query is cancelled, as lib/pq does.
type patientConn struct{ plainConn }

func (c patientConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return c.plainConn.QueryContext(context.WithoutCancel(ctx), query, args)
}

func TestACancelledQueryIsNoTimeout(t *testing.T) {
	db := pgtest.New(t, "")
	patient := func(c *stdlib.Conn) driver.Conn { return patientConn{c} }
	pool := sql.OpenDB(wrapper{stdlib.GetConnector(*db.Config), patient})
	defer pool.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	outcome := startEndless(ctx, t, db, pool)

	cancel()
	require.Eventually(t, func() bool {
		return len(sqltest.Direct(t, db.DB, "SELECT pg_cancel_backend(pid) FROM ("+endlessBackends+") b").Rows) == 0
	}, time.Minute, 10*time.Millisecond)
	err := <-outcome
	assert.EqualError(t, err, "the query was cancelled")
	assert.NotErrorIs(t, err, context.DeadlineExceeded)

	err = errOf(sqltest.Select(t, pool, policy, endlessQuery, sink.WithTimeout(50*time.Millisecond)))
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}
