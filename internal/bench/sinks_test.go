package main

import (
	"database/sql"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/pgtest"
	"github.com/sinksafe/sinksafe/internal/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

// Both sides get the benchmark's context, which can be cancelled as a request's can.

func TestMain(m *testing.M) { pgtest.Main(m) }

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

func BenchmarkGet(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, fourKB) }))
	defer server.Close()
	hosts, web, address := allowlist.MustHosts(server.URL), sink.NewHTTP(), server.URL+"/docs/tea?lang=en"
	grant := capability.New(web.AllowGet(hosts))
	reading := func(get func() (*http.Response, error)) func(int) error {
		return func(int) error {
			resp, err := get()
			if err != nil {
				return err
			}
			_, err = io.ReadAll(resp.Body)
			return errors.Join(err, resp.Body.Close())
		}
	}
	inTurns(b, 200, reading(func() (*http.Response, error) {
		return web.Get(b.Context(), grant, must.Get(hosts.Check(address)))
	}), reading(func() (*http.Response, error) {
		return server.Client().Do(must.Get(http.NewRequestWithContext(b.Context(), http.MethodGet, address, nil)))
	}))
}

func BenchmarkQuery(b *testing.B) {
	const (
		script = "CREATE TABLE orders (id integer PRIMARY KEY, customer text, status text); INSERT INTO orders VALUES (7, 'alice', 'sent')"
		query  = "SELECT status FROM orders WHERE id = $1 AND customer = $2"
	)
	reading := func(ask func() (*sql.Rows, error)) func(int) error {
		return func(int) error {
			rows, err := ask()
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
		inTurns(b, 200, reading(func() (*sql.Rows, error) {
			return db.Query(b.Context(), grant, must.Get(statement.Bind(7, "alice")))
		}), reading(func() (*sql.Rows, error) { return pool.QueryContext(b.Context(), query, 7, "alice") }))
	}
	b.Run("Postgres", func(b *testing.B) { on(b, pgtest.New(b, script).DB) })
	b.Run("SQLite", func(b *testing.B) {
		pool := must.Get(sql.Open("sqlite3", "file:"+b.TempDir()+"/shop.db"))
		defer pool.Close()
		must.Get(pool.Exec(script))
		on(b, pool)
	})
}
