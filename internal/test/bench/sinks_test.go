package main

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

func TestMain(m *testing.M) { gatewaytest.Main(m, pgtest.Main) }

var fourKB = strings.Repeat("tea\n", 1024)

func BenchmarkReadFile(b *testing.B) {
	for depth, name := range map[string]string{"Top": "notes.txt", "Nested": "docs/api/notes.txt"} {
		b.Run(depth, func(b *testing.B) {
			top := testenv.Tree(b, map[string]string{name: fourKB})
			dir, files, root := allowlist.MustDir(top), sink.NewFiles(), must.Get(os.OpenRoot(top))
			defer root.Close()
			grant := capability.New(files.AllowRead(dir))
			inTurns(b, 1000, func(int) error {
				_, err := files.ReadFile(b.Context(), grant, must.Get(dir.Check(name)))
				return err
			}, func(int) error {
				_, err := root.ReadFile(name)
				return err
			})
		})
	}
}

type effect func(context.Context) error

// withAndWithoutTimeout has the peer as it comes, and with a timeout such as the sink always sets.
// Both sides get a context that can be cancelled, as a request's can.
func withAndWithoutTimeout(b *testing.B, ours, peer effect) {
	b.Run("Bare", func(b *testing.B) {
		inTurns(b, 200, func(int) error { return ours(b.Context()) }, func(int) error { return peer(b.Context()) })
	})
	b.Run("Timeout", func(b *testing.B) {
		inTurns(b, 200, func(int) error { return ours(b.Context()) }, func(int) error {
			ctx, cancel := context.WithTimeout(b.Context(), 30*time.Second)
			defer cancel()
			return peer(ctx)
		})
	})
}

func BenchmarkGet(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, fourKB) }))
	defer server.Close()
	hosts, web, address := allowlist.MustHosts(server.URL), sink.NewHTTP(), server.URL+"/docs/tea?lang=en"
	grant := capability.New(web.AllowGet(hosts))
	reading := func(get func(context.Context) (*http.Response, error)) effect {
		return func(ctx context.Context) error {
			resp, err := get(ctx)
			if err != nil {
				return err
			}
			_, err = io.ReadAll(resp.Body)
			return errors.Join(err, resp.Body.Close())
		}
	}
	withAndWithoutTimeout(b, reading(func(ctx context.Context) (*http.Response, error) {
		return web.Get(ctx, grant, must.Get(hosts.Check(address)))
	}), reading(func(ctx context.Context) (*http.Response, error) {
		return server.Client().Do(must.Get(http.NewRequestWithContext(ctx, http.MethodGet, address, nil)))
	}))
}

func BenchmarkQuery(b *testing.B) {
	const (
		script = "CREATE TABLE orders (id integer PRIMARY KEY, customer text, status text); INSERT INTO orders VALUES (7, 'alice', 'sent')"
		query  = "SELECT status FROM orders WHERE id = $1 AND customer = $2"
	)
	reading := func(ask func(context.Context) (*sql.Rows, error)) effect {
		return func(ctx context.Context) error {
			rows, err := ask(ctx)
			if err != nil {
				return err
			}
			var status string
			rows.Next()
			return errors.Join(rows.Scan(&status), rows.Err(), rows.Close())
		}
	}
	on := func(b *testing.B, pool *sql.DB) {
		statement, db := param.MustSQL(query), sink.NewSQL(pool)
		grant := capability.New(db.AllowQuery(statement))
		withAndWithoutTimeout(b, reading(func(ctx context.Context) (*sql.Rows, error) {
			return db.Query(ctx, grant, must.Get(statement.Bind(7, "alice")))
		}), reading(func(ctx context.Context) (*sql.Rows, error) { return pool.QueryContext(ctx, query, 7, "alice") }))
	}
	b.Run("Postgres", func(b *testing.B) { on(b, pgtest.New(b, script).DB) })
	b.Run("SQLite", func(b *testing.B) {
		pool := must.Get(sql.Open("sqlite3", "file:"+b.TempDir()+"/shop.db"))
		defer pool.Close()
		must.Get(pool.Exec(script))
		on(b, pool)
	})
}
