package engine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/pool"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// explain turns an error that the model can act on into a rejection.
func explain(err error, query string) error {
	code, message := pool.Explain(err)
	isMistake := code == sqlite3.ERROR || code == sqlite3.MISMATCH
	missing, name := private.MissingName(message)
	lacksFunction := missing == private.Function || (missing == private.Table && sqltext.SameName(name, "generate_series"))
	isTooLarge := code == sqlite3.TOOBIG || errors.Is(err, private.ErrExhausted) || errors.Is(err, pool.ErrRowTooLarge)
	switch {
	case isTooLarge, isMistake && strings.Contains(message, sqltext.LargeValue):
		return dialect.HugeValue()
	case isMistake && strings.Contains(message, sqltext.LongSearch):
		return refuse.New(sinksafe.CodeTooLarge, "the query searches a very long text for a long pattern; shorten one of them, as with substr")
	case isMistake && lacksFunction:
		return dialect.SQLite.NoFunction("function", name)
	case isMistake && missing == private.Column && followsHyphenInText(name, query): // FTS5 takes it for a column
		return dialect.Failed(message + ". " + dialect.QuoteSearchWords)
	case isMistake:
		return dialect.Failed(message)
	case errors.Is(err, pool.ErrWrites):
		return dialect.NotOneQuery()
	}
	return err
}

func followsHyphenInText(word, query string) bool {
	hyphenated := "-" + sqltext.Fold(word)
	return sqltext.Read(query).MentionsAny(func(text string) bool { return strings.Contains(text, hyphenated) })
}

// unavailable hides the cause of an error in the engine's own statements, which is no mistake of the model's.
func unavailable(err error) error { return fmt.Errorf("sqlite: reading the schema: %s", err.Error()) }

// asDrift rewords the sink's refusal of a name. It can be one that the query did not have, and hidden.
func asDrift(err error) error {
	if sinksafe.Code(err) != sinksafe.CodeNotListed {
		return err
	}
	refusal := refuse.New(sinksafe.CodeNotListed, "the query would read something that is not listed; name the columns that you need")
	refusal.Detail = "the database may have drifted from the policy: " + err.Error()
	return refusal
}

func refuseUnguarded(err error) error {
	switch {
	case errors.Is(err, sqltext.ErrTooManyGuards):
		return dialect.TooComplex()
	case errors.Is(err, sqltext.ErrWideFormat):
		return dialect.HugeValue()
	}
	return refuse.New(sinksafe.CodeUnsupported, "%v", err)
}

// refuseReplaced refuses a call that would run the application's code under the name of a default function.
func refuseReplaced(name string) error {
	refusal := refuse.New(sinksafe.CodeNotListed, "the function %s is not available on this database; do without it", refuse.Quote(name))
	refusal.Detail = "the application has registered its own " + name + "; to allow it, name it in allowlist.WithFunctions"
	return refusal
}

func refuseReplacedGuard(name string) error {
	refusal := refuse.New(sinksafe.CodeUnavailable, "the database is not set up to run this query safely; do not retry")
	refusal.Detail = replacedGuard(name).Error()
	return refusal
}

func replacedGuard(name string) error {
	return fmt.Errorf("the application has registered its own %s, and the bounds on queries need SQLite's", name)
}
