package engine

import (
	"context"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// tablesAtHome lists those of the default database. A user sees each one that it may read.
const tablesAtHome = `SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND LOWER(TABLE_NAME) IN `

// confirmNoTable returns a rejection if a table has the name of one of some CTEs, since a server that
// loses sight of a nested CTE reads that table. It asks nothing if there are none.
func confirmNoTable(ctx context.Context, s *session.Session, ctes []string) error {
	if len(ctes) == 0 {
		return nil
	}
	lowered := func(name string) string { return "LOWER(" + syntax.QuoteString(name) + ")" }
	tables, err := s.Texts(ctx, tablesAtHome+"("+strings.Join(dialect.Map(ctes, lowered), ", ")+")")
	if err != nil {
		return err
	}
	if len(tables) > 0 {
		return refuse.New(sinksafe.CodeUnsupported, "a name in this nested WITH could mean more than one thing; use one WITH at the start")
	}
	return nil
}
