// Package catalog reads from a server which tables it has, and where their columns get their data.
package catalog

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sinksafe/sinksafe/allowlist"
)

// Load returns the named tables, or all those of the connection's database.
func Load(context.Context, *sql.DB, []string) ([]allowlist.Table, error) {
	return nil, errors.ErrUnsupported
}
