package builtin

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/sink"
)

// A dialect joins a package of allowlist to its driver.
type dialect struct {
	open  func(source string) (*sql.DB, error)
	load  func(ctx context.Context, db *sql.DB, names ...string) ([]allowlist.Table, error)
	rules func(ctx context.Context, db *sql.DB) (allowlist.Dialect, error)
}

var dialects = map[string]*dialect{"postgres": postgresDialect, "mysql": mysqlDialect, "sqlite": sqliteDialect}

const (
	// openTimeout bounds one attempt to reach a database and read its catalogue.
	openTimeout = time.Minute
	// maxConnections keeps many clients from using up the database's.
	maxConnections = 16
)

// HasPostgres reports whether this build can serve Postgres, whose grammar needs cgo.
func HasPostgres() bool { return postgresDialect != nil }

// Check returns an error if this build cannot serve a server.
func Check(server settings.Server) error {
	if server.Database != nil && dialects[server.Database.Dialect] == nil {
		return errors.New("this sinksafe was built without cgo, and so has no Postgres; install it again with CGO_ENABLED=1 and a C compiler")
	}
	return nil
}

func openDatabase(ctx context.Context, server settings.Server, opts []toolkit.Option, logger *slog.Logger) (Set, error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	d := dialects[server.Database.Dialect]
	db, err := d.open(server.Database.Source)
	if err != nil {
		return Set{}, err
	}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)

	policy, err := d.policy(ctx, db, server.Database)
	if err != nil {
		_ = db.Close() // the first error says more
		return Set{}, err
	}
	// The check and the sink hold without the database's help, which is a third layer.
	if err := policy.Verify(ctx, db); err != nil {
		logger.Warn("the database does not itself hold queries to the policy", "server", server.Name, "error", err)
	}

	var limits []sink.SQLOption
	if server.Timeout > 0 {
		limits = append(limits, sink.WithTimeout(server.Timeout))
	}
	return Set{Tools: toolkit.Query(sink.NewSQL(db, limits...), policy, opts...), close: db.Close}, nil
}

func (d *dialect) policy(ctx context.Context, db *sql.DB, wanted *settings.Database) (allowlist.Tables, error) {
	tables, err := d.load(ctx, db, wanted.Tables...)
	if err != nil {
		return allowlist.Tables{}, err
	}
	rules, err := d.rules(ctx, db)
	if err != nil {
		return allowlist.Tables{}, err
	}
	return allowlist.NewTables(rules, tables, allowlist.WithHidden(wanted.Hidden...))
}
