package builtin

import (
	"context"
	"database/sql"
	"net/url"
	"path/filepath"

	"github.com/ncruces/go-sqlite3/driver"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
)

var sqliteDialect = &dialect{
	open: func(path string) (*sql.DB, error) {
		readOnly := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "mode=ro"}
		return driver.Open(readOnly.String())
	},
	load:  sqlite.Load,
	rules: func(context.Context, *sql.DB) (allowlist.Dialect, error) { return sqlite.Dialect(), nil },
}
