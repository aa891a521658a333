package check

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// A Trust is what a query may do on the real database, beyond what the policy lists.
type Trust struct {
	Views map[string]string // their text, by name, both folded; a view may read and call anything
	Meter bool              // the engine has put its meter in the query
}

// trailingText matches what may follow a statement.
var trailingText = regexp.MustCompile(`\A(?:` + space + `|;|--[^\n]*(?:\n|\z)|` + blockComment + `)*\z`)

// Prepare compiles one read-only query under an authorizer. The caller closes the statement.
func (p *Policy) Prepare(conn *sqlite3.Conn, query string, trust Trust) (*sqlite3.Stmt, error) {
	a := authorizer{policy: p, trust: trust}
	if err := conn.SetAuthorizer(a.authorize); err != nil {
		return nil, err
	}
	defer conn.SetAuthorizer(nil) //nolint:errcheck // fails only on a closed connection

	stmt, rest, err := conn.Prepare(query)
	if err != nil {
		return nil, cmp.Or(a.refusal, err)
	}
	if stmt == nil { // the text has no statement
		return nil, dialect.NotOneQuery()
	}

	isQuery := a.sawSelect && stmt.ReadOnly() // VACUUM asks no authorizer
	if !isQuery || !trailingText.MatchString(rest) {
		_ = stmt.Close()
		return nil, dialect.NotOneQuery()
	}
	if stmt.BindCount() > 0 {
		_ = stmt.Close()
		return nil, dialect.Parameters()
	}
	return stmt, nil
}

// An authorizer judges what SQLite says that one statement does, as it is compiled.
// SQLite does not say what USING and NATURAL read; see [Policy.inspectProgram].
type authorizer struct {
	policy *Policy
	trust  Trust

	sawSelect bool
	refusal   error // the first
}

// authorize is SQLite's callback. name is that of a column or a function, and within that of
// the innermost view or CTE.
func (a *authorizer) authorize(action sqlite3.AuthorizerActionCode, table, name, schema, within string) sqlite3.AuthorizerReturnCode {
	var refusal error
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_RECURSIVE:
		a.sawSelect = true
	case sqlite3.AUTH_FUNCTION:
		if !a.isView(within) {
			refusal = a.checkFunction(name)
		}
	case sqlite3.AUTH_READ:
		readsColumn := name != "" // with no column, the table may be a CTE
		if readsColumn && !a.isView(within) {
			refusal = a.checkRead(schema, table, name)
		}
	default:
		refusal = dialect.NotOneQuery()
	}
	if refusal == nil {
		return sqlite3.AUTH_OK
	}
	a.refusal = cmp.Or(a.refusal, refusal)
	return sqlite3.AUTH_DENY
}

// isView reports whether a name is that of a view, or may be that of a CTE within one. SQLite does
// not say whose CTE it is, so this errs toward trusting it. That cannot weaken the check, since
// only the real database has views.
func (a *authorizer) isView(name string) bool {
	name = sqltext.Fold(name)
	for view, text := range a.trust.Views {
		mayBeItsCTE := name != "" && strings.Contains(text, "with") && strings.Contains(text, name)
		if view == name || mayBeItsCTE {
			return true
		}
	}
	return false
}

func (a *authorizer) checkFunction(name string) error {
	folded := sqltext.Fold(name)
	isListed := defaultFunctions[folded] || slices.Contains(a.policy.functions, folded)
	isMeter := a.trust.Meter && name == sqltext.MeterFunction
	if isListed || isMeter {
		return nil
	}
	return dialect.SQLite.NoFunction("function", name)
}

func (a *authorizer) checkRead(schema, tableName, column string) error {
	folded := sqltext.Fold(tableName)
	table := a.policy.byName[folded]
	if table == nil && slices.Contains(tableFunctions, folded) {
		return nil
	}
	if table == nil || schema != sqltext.MainSchema {
		return dialect.NoTable(tableName, a.policy.spelt)
	}
	isSafeRowID := column == "ROWID" && len(table.Hidden) == 0 // otherwise it could be a hidden key
	if isSafeRowID || sqltext.HasName(table.Columns, column) {
		return nil
	}
	return a.policy.refuseHiddenRead(table)
}
