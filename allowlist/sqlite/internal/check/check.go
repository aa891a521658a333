package check

import (
	"context"
	"errors"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// maxCheckTime is a last resort. An ordinary query takes under a millisecond.
const maxCheckTime = 5 * time.Second

// A polledDeadline ends maxCheckTime after its start. SQLite only ever calls its Err, so it needs no timer.
type polledDeadline struct {
	context.Context
	start time.Time
}

func (d polledDeadline) Err() error {
	if time.Since(d.start) > maxCheckTime {
		return context.DeadlineExceeded
	}
	return nil
}

// Check returns a rejection unless query, as it is, is one read-only query within the policy.
func (p *Policy) Check(query string) error {
	_, err := p.withPair(query, p.accept)
	return err
}

// Prepare is like Check, but changes a query that would reach a hidden column without meaning to.
func (p *Policy) Prepare(query string) (*Query, error) { return p.withPair(query, p.acceptOrSplice) }

// withPair lends the empty databases to one judgment of a query.
func (p *Policy) withPair(query string, judge func(*emptyPair, sqltext.Text) (*Query, error)) (*Query, error) {
	pair, err := p.borrow()
	if err != nil {
		return nil, err
	}
	ctx := polledDeadline{context.Background(), time.Now()}
	pair.visible.conn.SetInterrupt(ctx)
	pair.complete.conn.SetInterrupt(ctx)

	text := sqltext.Read(query)
	accepted, err := func() (_ *Query, err error) {
		defer private.CatchExhaustion(&err)
		return judge(pair, text)
	}()
	if errors.Is(err, private.ErrExhausted) {
		pair.close() // it is no longer sound
		return nil, dialect.TooComplex()
	}
	p.giveBack(pair)
	return accepted, p.explain(err, text)
}

// accept compiles a query where there are no hidden columns, so SQLite's errors are safe to pass on.
// It then looks for what would reach a hidden column in the real database.
func (p *Policy) accept(pair *emptyPair, text sqltext.Text) (*Query, error) {
	query, err := p.compile(pair.visible.conn, text, nil)
	if err != nil {
		return nil, err
	}
	if err := p.checkReach(pair, text); err != nil {
		return nil, err
	}
	return query, nil
}

// acceptOrSplice tries a query as it is, then with its stars written out, and then with subqueries
// for its tables. All three mean the same where there are no hidden columns.
func (p *Policy) acceptOrSplice(pair *emptyPair, text sqltext.Text) (*Query, error) {
	query, err := p.compile(pair.visible.conn, text, nil)
	if err != nil {
		return nil, err
	}
	refusal := p.checkReach(pair, text)
	if refusal == nil {
		return query, nil
	}

	splices := []func(sqltext.Text, map[string]sqltext.Partial) (sqltext.Text, bool){
		sqltext.Text.WithStarsWrittenOut,
		sqltext.Text.WithVisibleSubqueries,
	}
	for _, splice := range splices {
		spliced, fits := splice(text, p.partials)
		if !fits {
			return nil, dialect.TooComplex()
		}
		if spliced.String() == text.String() {
			continue
		}
		if query, err := p.accept(pair, spliced); err == nil {
			return query, nil
		}
	}
	return nil, refusal
}

// checkReach compiles a query again, where there are hidden columns, if it could reach one.
func (p *Policy) checkReach(pair *emptyPair, text sqltext.Text) error {
	if !p.mayReachFurther(pair.complete, text) {
		return nil
	}
	err := p.inspectProgram(pair.complete, text)
	if errors.Is(err, sqlite3.ERROR) { // its text could name a hidden column
		return dialect.NoWholeRow(p.suggestions(text))
	}
	return err
}

// mayReachFurther reports whether a query could read more than the authorizer saw among the visible
// columns. To do so it must name a hidden column or a table that SQLite brings, or else use the columns
// of a table with hidden ones without naming them.
func (p *Policy) mayReachFurther(db *emptyDB, text sqltext.Text) bool {
	isFurther := func(name string) bool {
		return p.hidden[name] || db.otherModules[name] || isSQLitesOwn(name)
	}
	isPartial := func(name string) bool { return p.partials[name].Visible != nil }
	return text.MentionsAny(isFurther) || (text.HasUnnamedColumns() && text.MentionsAny(isPartial))
}
