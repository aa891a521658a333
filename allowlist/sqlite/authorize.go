package sqlite

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/internal/dialect"
)

// functions compute from their arguments, the clock or chance alone. Operators such
// as LIKE and -> are functions too.
var functions = dialect.Words(`
	count sum total avg min max group_concat string_agg median percentile percentile_cont percentile_disc
	row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
	coalesce ifnull nullif iif if typeof likely unlikely likelihood

	abs sign round ceil ceiling floor trunc mod pow power sqrt exp ln log log2 log10 pi degrees radians random
	sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh

	length octet_length lower upper substr substring instr replace trim ltrim rtrim concat concat_ws format printf
	char unicode unistr quote hex unhex soundex like glob regexp

	date time datetime julianday unixepoch strftime timediff current_date current_time current_timestamp

	-> ->> json json_array json_array_length json_extract json_insert json_object json_patch json_pretty json_quote
	json_remove json_replace json_set json_type json_valid json_error_position json_group_array json_group_object
	jsonb jsonb_array jsonb_extract jsonb_insert jsonb_object jsonb_patch jsonb_remove jsonb_replace jsonb_set
	jsonb_group_array jsonb_group_object`)

var tableFunctions = []string{"json_each", "json_tree", "jsonb_each", "jsonb_tree", "generate_series"}

// An authorizer judges what SQLite says that a statement does, as it is compiled.
// SQLite does not say what USING and NATURAL read; see shadow.inspect.
type authorizer struct {
	*engine
	views   map[string]string // folded, with their text, which may read anything
	metered bool              // the sink has put its meter in the query
	selects bool
	refusal error
}

func (a *authorizer) authorize(action sqlite3.AuthorizerActionCode, table, name, schema, within string) sqlite3.AuthorizerReturnCode {
	var refusal error
	switch inView := a.inView(within); action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_RECURSIVE:
		a.selects = true
	case sqlite3.AUTH_FUNCTION:
		isMeter := a.metered && name == meterFunction
		if !inView && !isMeter && !functions[fold(name)] && !slices.Contains(a.Functions, fold(name)) {
			refusal = dialect.NoFunction("function", name)
		}
	case sqlite3.AUTH_READ:
		if !inView && name != "" { // with no column, the table may be a CTE
			refusal = a.read(schema, table, name)
		}
	default:
		refusal = dialect.NotOneQuery()
	}
	if a.refusal = cmp.Or(a.refusal, refusal); refusal != nil {
		return sqlite3.AUTH_DENY
	}
	return sqlite3.AUTH_OK
}

// inView takes the name of the innermost view or CTE. SQLite does not say whose CTE
// it is, so this errs toward trusting it; only the sink has views, after the check.
func (a *authorizer) inView(name string) bool {
	name = fold(name)
	for view, text := range a.views {
		if view == name || name != "" && strings.Contains(text, "with") && strings.Contains(text, name) {
			return true
		}
	}
	return false
}

func (a *authorizer) read(schema, table, column string) error {
	switch t := a.tables[fold(table)]; {
	case t == nil && slices.Contains(tableFunctions, fold(table)):
		return nil
	case t == nil || schema != mainSchema:
		return a.noTable(table)
	case contains(t.Columns, column):
		return nil
	case column == "ROWID" && len(t.Hidden) == 0: // otherwise it could be a hidden key
		return nil
	default:
		return dialect.NoWholeRow(a.columnsOf(dialect.Quote(t.Name)))
	}
}

// nothingMore matches what may stand around a statement.
var nothingMore = regexp.MustCompile(`\A(?:[ \t\n\f\r;]|--[^\n]*(?:\n|\z)|/\*(?:[^*]|\*+[^*/])*\*+/)*\z`)

// prepare compiles one read-only query. The caller closes it.
func (a *authorizer) prepare(c *sqlite3.Conn, query string) (*sqlite3.Stmt, error) {
	if err := c.SetAuthorizer(a.authorize); err != nil {
		return nil, err
	}
	defer c.SetAuthorizer(nil) //nolint:errcheck // fails only on a closed connection
	stmt, rest, err := c.Prepare(query)
	switch {
	case err != nil:
		return nil, cmp.Or(a.refusal, err)
	case stmt == nil:
		return nil, dialect.NotOneQuery()
	case !a.selects || !stmt.ReadOnly() || !nothingMore.MatchString(rest): // VACUUM asks no authorizer
		err = dialect.NotOneQuery()
	case stmt.BindCount() > 0:
		err = dialect.Parameters()
	default:
		return stmt, nil
	}
	_ = stmt.Close()
	return nil, err
}

// catchExhaustion turns a panic into an error, since that is how the driver reports that
// it has used up its memory or its stack.
func catchExhaustion(err *error) {
	if v := recover(); v != nil {
		*err = errExhausted
	}
}

var errExhausted = errors.New("sqlite: out of memory")
