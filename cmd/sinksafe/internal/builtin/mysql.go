package builtin

import (
	"context"
	"database/sql"
	"errors"

	driver "github.com/go-sql-driver/mysql"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
)

var mysqlDialect = &dialect{open: openMySQL, load: mysql.Load, rules: mysqlRules}

func openMySQL(source string) (*sql.DB, error) {
	config, err := driver.ParseDSN(source)
	if err != nil { // which can quote the password
		return nil, errors.New("the variable must hold a connection string such as user:password@tcp(host:3306)/database")
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

// mysqlRules asks the server how it compares the names of tables.
func mysqlRules(ctx context.Context, db *sql.DB) (allowlist.Dialect, error) {
	var ignoresCase int
	if err := db.QueryRowContext(ctx, "SELECT @@lower_case_table_names").Scan(&ignoresCase); err != nil {
		return nil, err
	}
	if ignoresCase != 0 {
		return mysql.Dialect(mysql.WithLowerCaseTableNames()), nil
	}
	return mysql.Dialect(), nil
}
