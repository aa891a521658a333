// Package sqlitetest opens SQLite databases with each driver that applications use, bare and behind wrappers.
package sqlitetest

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	ncruces "github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/rtree"
	"github.com/stretchr/testify/require"
	modernc "modernc.org/sqlite"

	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// A Driver is one way to open a database.
type Driver struct {
	Name    string
	connect func(ctx context.Context, file string) (driver.Conn, error)
}

// mattnDriver is nil without cgo.
var mattnDriver driver.Driver

// The drivers as they come.
var (
	Ncruces = Driver{"ncruces", connectNcruces}
	Mattn   = Driver{"mattn", func(_ context.Context, file string) (driver.Conn, error) { return mattnDriver.Open(file) }}
	Modernc = moderncWith("modernc", "")

	Bare = []Driver{Ncruces, Mattn, Modernc}
)

// All adds wrappers, and modernc with its options for reading times.
var All = []Driver{
	Ncruces, Mattn, Modernc,
	moderncWith("modernc with times", "?_texttotime=1&_inttotime=1&_dqs=0"),
	Ncruces.embedded(), Mattn.embedded(), Modernc.contextless(),
	Ncruces.opaque(), Mattn.opaque(), Modernc.opaque(),
}

func connectNcruces(ctx context.Context, file string) (driver.Conn, error) {
	connector, err := (&ncruces.SQLite{}).OpenConnector(file)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, register := range []func(*sqlite3.Conn) error{fts5.Register, rtree.Register} {
		if err := register(conn.(ncruces.Conn).Raw()); err != nil {
			return nil, err
		}
	}
	return conn, nil
}

func moderncWith(name, options string) Driver {
	return Driver{name, func(_ context.Context, file string) (driver.Conn, error) {
		return (&modernc.Driver{}).Open(file + options)
	}}
}

// Each runs a test with each of some drivers.
func Each(t *testing.T, drivers []Driver, test func(*testing.T, Driver)) {
	for _, d := range drivers {
		t.Run(d.Name, func(t *testing.T) { test(t, d) })
	}
}

// Open returns a pool of one connection to a new file in WAL mode, after it has run a script.
func (d Driver) Open(t testing.TB, script string) *sql.DB {
	t.Helper()
	db := d.OpenFile(t, filepath.Join(t.TempDir(), "test.db"))
	_, err := db.Exec("PRAGMA synchronous = off; PRAGMA journal_mode = wal; PRAGMA foreign_keys = off;" + script)
	if err != nil && strings.Contains(err.Error(), "no such module: fts5") {
		testenv.Missing(t, "mattn's driver has FTS5 only with -tags sqlite_fts5")
	}
	require.NoError(t, err)
	return db
}

// OpenFile returns a pool of one connection to a file.
func (d Driver) OpenFile(t testing.TB, file string) *sql.DB {
	t.Helper()
	if mattnDriver == nil && strings.HasPrefix(d.Name, Mattn.Name) {
		testenv.Missing(t, "mattn's driver needs cgo")
	}
	db := sql.OpenDB(connector{d, file})
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

type connector struct {
	by   Driver
	file string
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	return c.by.connect(ctx, c.file)
}
func (c connector) Open(file string) (driver.Conn, error) {
	return c.by.connect(context.Background(), file)
}
func (c connector) Driver() driver.Driver { return c }
