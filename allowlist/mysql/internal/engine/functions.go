package engine

import (
	"context"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// These list stored functions. A user sees each one that it may call.
const (
	storedAnywhere = `SELECT ROUTINE_NAME FROM information_schema.ROUTINES WHERE ROUTINE_TYPE = 'FUNCTION'`
	storedAtHome   = storedAnywhere + ` AND ROUTINE_SCHEMA = DATABASE()`
)

// confirmBuiltIn returns a rejection if a stored function has one of the names, which are built into only some servers.
func confirmBuiltIn(ctx context.Context, s *session.Session, names []string) error {
	return confirmNoneIn(ctx, s, storedAtHome, names)
}

// confirmNoneStored is for the calls in a query that the check did not accept. A read-only transaction
// keeps a stored function from changing a table, but not from SET GLOBAL or INTO OUTFILE as its definer.
func confirmNoneStored(ctx context.Context, s *session.Session, names []string) error {
	return confirmNoneIn(ctx, s, storedAnywhere, names)
}

// confirmNoneIn asks nothing if there are no names.
func confirmNoneIn(ctx context.Context, s *session.Session, functions string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	list := strings.Join(dialect.Map(names, syntax.QuoteString), ", ")
	stored, err := s.Texts(ctx, functions+" AND ROUTINE_NAME IN ("+list+")")
	if err != nil {
		return err
	}
	if len(stored) > 0 {
		return dialect.MySQL.NoFunction("function", syntax.Fold(stored[0][0]))
	}
	return nil
}
