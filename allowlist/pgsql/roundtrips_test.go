package pgsql_test

import (
	"context"
	"database/sql"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
)

// A relay passes one connection on to the server, and counts how often the server answers the client.
type relay struct {
	roundTrips atomic.Int64
	isAsked    atomic.Bool // the client has sent something since the server last did
}

// A tap calls a function before it passes bytes on.
type tap struct {
	io.Writer
	notify func()
}

func (t tap) Write(p []byte) (int, error) {
	t.notify()
	return t.Writer.Write(p)
}

func (r *relay) serve(client, server net.Conn) {
	defer client.Close()
	go func() {
		defer server.Close()
		_, _ = io.Copy(tap{server, func() { r.isAsked.Store(true) }}, client)
	}()
	_, _ = io.Copy(tap{client, r.noteAnswer}, server)
}

func (r *relay) noteAnswer() {
	if r.isAsked.Swap(false) {
		r.roundTrips.Add(1)
	}
}

// open returns a pool of one connection, which goes through the relay on loopback.
func (r *relay) open(t *testing.T, config *pgx.ConnConfig) *sql.DB {
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	server := must.Get(net.Dial(network, address))
	go func() {
		if client, err := listener.Accept(); err == nil {
			r.serve(client, server)
		}
	}()

	config.DialFunc = func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", listener.Addr().String())
	}
	neverPing := stdlib.OptionShouldPing(func(context.Context, stdlib.ShouldPingParams) bool { return false }) // as pgx does after an idle second
	pool := stdlib.OpenDB(*config, neverPing)
	t.Cleanup(func() { _ = pool.Close() })
	pool.SetMaxOpenConns(1)
	return pool
}

func TestASelectTakesAtMostTwoRoundTrips(t *testing.T) {
	db := pgtest.New(t, tenantViews+"CREATE EXTENSION citext; CREATE EXTENSION pg_trgm")
	var counter relay
	pool := counter.open(t, db.Login(t))
	plain := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), pool, "orders")))
	ofTable, ofView := tenantPolicy(t, db, "orders"), tenantPolicy(t, db, "nested")

	for _, row := range []struct {
		name, query string
		policy      allowlist.Tables
		roundTrips  int64
		code        string
	}{
		{"a plain query", "SELECT id FROM orders", plain, 1, ""},
		{"5,000 rows", "SELECT n FROM generate_series(1, 5000) n", plain, 1, ""},
		{"a result that is cut", "SELECT n FROM generate_series(1, 20000) n", plain, 1, ""},
		{"an extension's function", "SELECT similarity(upper('a'), 'b')", plain, 1, ""},
		{"a mistake", "SELECT 1 / 0", plain, 2, sinksafe.CodeQueryFailed},
		{"the first doubt of an overload", "SELECT max(id) FROM orders", plain, 2, ""},
		{"the same again", "SELECT max(id) FROM orders", plain, 1, ""},
		{"a tenant's table", "SELECT id FROM orders", ofTable, 1, ""},
		{"a tenant's view", "SELECT id FROM nested", ofView, 2, ""},
		{"the view again", "SELECT id FROM nested", ofView, 1, ""},
	} {
		before := counter.roundTrips.Load()
		var err error
		if row.policy.ByTenant() {
			_, err = selectFor(t, "a", pool, row.policy, row.query)
		} else {
			_, err = sqltest.Select(t, pool, row.policy, row.query)
		}
		assert.Equal(t, row.code, sinksafe.Code(err), row.name)
		assert.Equal(t, row.code == "", err == nil, "%s: %v", row.name, err)
		assert.Equal(t, row.roundTrips, counter.roundTrips.Load()-before, row.name)
	}
}
