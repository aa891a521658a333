package engine

import (
	"context"
	"slices"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// At some of its limits a server gives a wrong result, and says so only in a warning.

// cuttableWords are in the queries that can reach those limits.
var cuttableWords = []string{"recursive", "group_concat", "json_arrayagg", "json_objectagg"}

// cutWarnings has what to tell the model, by the number of the warning.
var cutWarnings = map[string]string{
	"1260": "an aggregate made a text that is too long, and the server cut it; aggregate fewer rows",
	"1931": "the recursion took more steps than the server allows; end it sooner, or join two shorter series",
}

// confirmWhole returns a rejection if the server cut the result of the last query. It asks nothing if it could not have.
func confirmWhole(ctx context.Context, s *session.Session, tokens syntax.Tokens) error {
	isCuttable := func(token syntax.Token) bool { return isAnyOf(token, cuttableWords...) }
	if !slices.ContainsFunc(tokens, isCuttable) || s.IsAbandoned() {
		return nil
	}
	warnings, err := s.Texts(ctx, "SHOW WARNINGS LIMIT 65535")
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		if message, isCut := cutWarnings[warning[1]]; isCut {
			return dialect.Failed(message)
		}
	}
	return nil
}
