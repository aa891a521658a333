package engine

import (
	"context"
	"math"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/check"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// confirmColumns returns a rejection if a star would reach a column that the policy does not list.
// A user who was granted a whole table can read a new column at once.
func confirmColumns(ctx context.Context, s *session.Session, tables []check.Starred) error {
	noRows := func([]any) bool { return false }
	for _, table := range tables {
		actual, err := s.Query(ctx, "SELECT * FROM "+table.Name+" LIMIT 0", math.MaxInt, noRows)
		if err != nil {
			return err
		}
		unlisted := dialect.SameName(syntax.SurelySame).Without(actual, table.Columns)
		if len(unlisted) > 0 {
			return dialect.NewColumn(table.Name)
		}
	}
	return nil
}
