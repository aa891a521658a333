package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Schema is what the authorizer must know of the real database.
type Schema struct {
	Views       map[string]string // their text, by name, both folded; a view may read and call anything
	Has         func(table string) bool
	ModuleOf    func(table string) string
	HasFullText func(allowlist.Table) bool // reports whether a table has the layout that the policy gives it
}

// An authorizer judges what SQLite says that one statement does, as it is compiled.
// SQLite does not say what USING and NATURAL read; see [Policy.inspectProgram].
type authorizer struct {
	policy *Policy
	schema *Schema // nil on an empty database
	query  sqltext.Text

	sawSelect bool
	readsFTS4 bool
	functions []string // folded, but for those that views call
	reads     []Read
	refusal   error // the first
}

// prepare compiles one read-only query. The caller closes the statement.
func (a *authorizer) prepare(conn *sqlite3.Conn, query string) (*sqlite3.Stmt, error) {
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
	if err := a.checkStatement(stmt, rest); err != nil {
		_ = stmt.Close()
		return nil, err
	}
	return stmt, nil
}

// checkStatement judges a statement that has compiled, and the text after it.
func (a *authorizer) checkStatement(stmt *sqlite3.Stmt, rest string) error {
	isQuery := a.sawSelect && stmt.ReadOnly() // VACUUM asks no authorizer
	switch {
	case !isQuery || !sqltext.Read(rest).IsBlank():
		return dialect.NotOneQuery()
	case stmt.BindCount() > 0:
		return dialect.Parameters()
	case a.readsFTS4 && slices.Contains(a.functions, matchFunction): // its search text can name any column
		return refuse.New(sinksafe.CodeUnsupported, "MATCH is not available on this table; use LIKE")
	}
	return nil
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
		a.readsFTS4 = a.readsFTS4 || a.isFTS4(table)
		readsColumn := name != "" // with no column, the table may be a CTE
		if readsColumn {
			a.reads = append(a.reads, Read{table, name})
		}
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

func (a *authorizer) isFTS4(table string) bool {
	return a.schema != nil && slices.Contains([]string{"fts3", "fts4"}, a.schema.ModuleOf(table))
}

// isView reports whether a name is that of a view, or may be that of a CTE within one. SQLite does
// not say whose CTE it is, so this errs toward trusting it. That cannot weaken the check, since
// only the real database has views.
func (a *authorizer) isView(name string) bool {
	if a.schema == nil || name == "" {
		return false
	}
	name = sqltext.Fold(name)
	for view, text := range a.schema.Views {
		mayBeItsCTE := strings.Contains(text, "with") && strings.Contains(text, name)
		if view == name || mayBeItsCTE {
			return true
		}
	}
	return false
}

func (a *authorizer) checkFunction(name string) error {
	folded := sqltext.Fold(name)
	isOfFullText := folded == matchFunction || slices.Contains(sqltext.FullTextFunctions, folded)
	canSearch := len(a.policy.fullText) > 0
	if !defaultFunctions[folded] && !a.policy.AddsFunction(folded) && (!isOfFullText || !canSearch) {
		return dialect.SQLite.NoFunction("function", name)
	}
	a.functions = dialect.AppendNew(a.functions, folded)
	return nil
}

func (a *authorizer) checkRead(schema, tableName, column string) error {
	folded := sqltext.Fold(tableName)
	table := a.policy.byName[folded]
	if table == nil && (slices.Contains(tableFunctions, folded) || a.isSubquery(folded)) {
		return nil
	}
	switch {
	case table == nil || schema != sqltext.MainSchema:
		return dialect.NoTable(tableName, a.policy.spelt)
	case isFullText(table):
		return a.checkFullTextRead(table, column)
	case sqltext.HasName(table.Columns, column), column == rowID && hasVisibleRowID(table):
		return nil
	case column == rowID && !a.query.NamesRowID(): // SQLite reports it for a join in brackets, where only its name can reach it
		return nil
	case column == rowID:
		return dialect.NoColumn("rowid", a.policy.columnsOf(table))
	}
	return a.policy.refuseHiddenRead(table)
}

// isSubquery reports whether an unlisted name is that of a subquery or a CTE, which SQLite reports
// as a table where a FULL JOIN merges its column with a table's.
func (a *authorizer) isSubquery(name string) bool {
	exists := isSQLitesOwn(name) || (a.schema != nil && a.schema.Has(name))
	return !exists && a.query.Has("full")
}

func isSQLitesOwn(table string) bool {
	return strings.HasPrefix(table, "sqlite_") || strings.HasPrefix(table, "pragma_")
}

// rowID is how SQLite reports a rowid that is no other column.
const rowID = "ROWID"

// hasVisibleRowID reports whether a table's rowid cannot be a hidden key. A policy has only keys that are visible.
func hasVisibleRowID(table *allowlist.Table) bool {
	return len(table.Hidden) == 0 || len(table.PrimaryKey) > 0
}

// checkFullTextRead allows the columns that a full-text table adds to its own. What a query does
// with them is for [Policy.confineSearches] to judge.
func (a *authorizer) checkFullTextRead(table *allowlist.Table, column string) error {
	switch {
	case a.schema != nil && !a.schema.HasFullText(*table):
		return dialect.NoTable(table.Name, nil)
	case column == sqltext.RankColumn && indexesHidden(table):
		return refuseRanking()
	case column == sqltext.RankColumn, column == rowID, sqltext.SameName(column, table.Name), sqltext.HasName(table.Columns, column):
		return nil
	}
	return a.policy.refuseHiddenRead(table)
}
