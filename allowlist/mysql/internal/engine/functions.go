package engine

import (
	"context"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// storedFunctions lists those of the default database. A user sees each one that it may call.
const storedFunctions = `SELECT ROUTINE_NAME FROM information_schema.ROUTINES
	WHERE ROUTINE_SCHEMA = DATABASE() AND ROUTINE_TYPE = 'FUNCTION' AND ROUTINE_NAME IN `

// confirmBuiltIn returns a rejection if a stored function has one of the names, which are built
// into only some servers. It asks nothing if there are none.
func confirmBuiltIn(ctx context.Context, s *session.Session, names []string) error {
	if len(names) == 0 {
		return nil
	}
	list := strings.Join(dialect.Map(names, syntax.QuoteString), ", ")
	stored, err := s.Texts(ctx, storedFunctions+"("+list+")")
	if err != nil {
		return err
	}
	if len(stored) > 0 {
		return dialect.MySQL.NoFunction("function", syntax.Fold(stored[0][0]))
	}
	return nil
}
