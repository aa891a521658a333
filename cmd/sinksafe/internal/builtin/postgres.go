//go:build cgo

package builtin

import (
	"context"
	"database/sql"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
)

var postgresDialect = &dialect{
	open: func(source string) (*sql.DB, error) {
		config, err := pgx.ParseConfig(source)
		if err != nil { // which can quote the password
			return nil, errors.New("the variable must hold a connection string such as postgres://user:password@host/database")
		}
		return stdlib.OpenDB(*config), nil
	},
	load:  pgsql.Load,
	rules: func(context.Context, *sql.DB) (allowlist.Dialect, error) { return pgsql.Dialect(), nil },
}
