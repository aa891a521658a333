package engine

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/check"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// Run runs a query for a sink, which has checked its grant.
func (e *Engine) Run(ctx context.Context, db *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	if !r.Granted() {
		return nil, dialect.NotGranted()
	}
	statement, tokens, err := onlyQuery(r.Query)
	if err != nil {
		return nil, err
	}
	accepted, isChecked, err := e.acceptedForm(r)
	if err != nil {
		return nil, err
	}

	setup := e.setup(r)
	setup.KeepsWarnings = isCuttable(tokens)

	var columns []string
	product := dialect.MySQL
	err = session.Do(ctx, db, setup, func(s *session.Session) error {
		if s.IsMariaDB() {
			product = dialect.MariaDB
		}
		if !isChecked {
			s.Spoil() // a function could take a lock, or set a variable
			if err := confirmNoneStored(ctx, s, e.policy.UnnamedCalls(tokens)); err != nil {
				return err
			}
		}
		if err := e.confirmAssumptions(ctx, s, r.Tenant, tokens, accepted.Guesses); err != nil {
			return err
		}
		columns, err = queryWithin(ctx, s, statement, r, keep)
		if err != nil || !setup.KeepsWarnings {
			return err
		}
		return confirmWhole(ctx, s, tokens)
	})
	if err == nil {
		return columns, nil
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return nil, e.explain(product, r.Query, err)
}

// acceptedForm returns what the check found of a query, and whether it accepts the query as it stands.
func (e *Engine) acceptedForm(r allowlist.Run) (_ check.Accepted, isChecked bool, _ error) {
	if known, isPrepared := r.Prepared.(*prepared); isPrepared && known.Text == r.Query {
		return known.Accepted, true, nil
	}
	if err := requireSelect(r.Query); err != nil {
		return check.Accepted{}, false, err
	}
	accepted, refusal := e.policy.Accept(r.Query)
	return accepted, refusal == nil && accepted.Text == r.Query, nil
}

// confirmAssumptions asks the server what the check had to take on trust.
func (e *Engine) confirmAssumptions(ctx context.Context, s *session.Session, tenant string, tokens syntax.Tokens, guesses []check.Guess) error {
	if err := e.confirmIsolation(ctx, s, tenant); err != nil {
		return err
	}
	if err := confirmBuiltIn(ctx, s, e.policy.UnevenCalls(tokens)); err != nil {
		return err
	}
	if err := confirmNoTable(ctx, s, e.policy.NestedCTEs(tokens)); err != nil {
		return err
	}
	if err := confirmNoneGuessed(ctx, s, guesses); err != nil {
		return err
	}
	return confirmColumns(ctx, s, e.policy.StarredTables(tokens))
}

func (e *Engine) setup(r allowlist.Run) session.Setup {
	return session.Setup{
		Database:      e.home,
		Timeout:       r.Timeout,
		MaxRows:       r.MaxRows + 1, // one more tells the sink that the result was cut
		MaxValueBytes: r.MaxRowBytes(),
		Variable:      e.listed.Tenant,
		Value:         r.Tenant,
	}
}

// onlyQuery returns one statement without what follows it, which multiStatements would run as another.
// Whatever the check said, it refuses variables, executable comments and INTO, since a read-only
// transaction lets a query set a variable or write a file.
func onlyQuery(query string) (string, syntax.Tokens, error) {
	tokens, err := syntax.Lex(query)
	if err != nil {
		return "", nil, err
	}
	for i, token := range tokens {
		if token.Is("into") && !tokens.At(i-1).Is(".") {
			return "", nil, dialect.NotOneQuery()
		}
	}
	return query[:tokens[len(tokens)-1].End], tokens, nil
}

// requireSelect refuses every other statement, since a read-only transaction allows SET, KILL and more.
func requireSelect(query string) error {
	tree, err := syntax.ParseWithStandIns(query)
	if err != nil {
		return err
	}
	defer tree.Release()
	switch tree.Statement.(type) {
	case *ast.SelectStmt, *ast.SetOprStmt:
		return nil
	}
	return dialect.NotOneQuery()
}

// queryWithin refuses a row that is far too large, and fails a query that reached the timeout:
// MySQL has some functions answer as if they had finished when it interrupts them.
func queryWithin(ctx context.Context, s *session.Session, query string, limits allowlist.Run, keep func([]any) bool) ([]string, error) {
	start := time.Now()
	columns, err := s.Query(ctx, query, limits.MaxRowBytes(), keep)
	if err == nil && time.Since(start) > limits.Timeout {
		return nil, context.DeadlineExceeded
	}
	return columns, err
}
