package engine

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// At some of its limits a server gives a wrong result, and says so only in a warning.

// The words of the queries that can reach those limits.
var (
	// cutByMySQL and cutByMariaDB have limits that ordinary data reaches.
	cutByMySQL   = []string{"group_concat"}
	cutByMariaDB = []string{"group_concat", "json_arrayagg", "json_objectagg", "recursive"}

	// rarelyCut fail only on a text of many megabytes, or a pattern that backtracks without end.
	rarelyCut = strings.Fields(`
		cast concat concat_ws convert export_set from_base64 hex insert lpad make_set natural_sort_key quote repeat replace
		rpad sformat space to_base64 json_array json_array_append json_array_insert json_insert json_merge json_merge_patch
		json_merge_preserve json_object json_replace json_set regexp regexp_instr regexp_replace regexp_substr rlike`)
)

// cutWarnings has what to tell the model, by the number of the warning.
var cutWarnings = map[string]string{
	"1139": "the server gave up on a regular expression; use a simpler one",
	"1260": "an aggregate made a text that is too long, and the server cut it; aggregate fewer rows",
	"1301": "a function made a text that is too long, and the server put NULL in its place; use shorter texts",
	"1931": "the recursion took more steps than the server allows; end it sooner, or join two shorter series",
}

const tooManyWarnings = "the server gave too many warnings to tell whether it cut the result; " +
	"do not divide by zero, or use a text as a number or a date that it is not"

func hasAnyOf(tokens syntax.Tokens, words []string) bool {
	return slices.ContainsFunc(tokens, func(token syntax.Token) bool { return isAnyOf(token, words...) })
}

// isCuttable reports whether either server could cut the result of a query.
func isCuttable(tokens syntax.Tokens) bool {
	return hasAnyOf(tokens, cutByMariaDB) || hasAnyOf(tokens, rarelyCut)
}

// confirmWhole returns a rejection if the server cut the result of the last query. A server keeps only
// its first warnings. If it lost some, a query that ordinary data can have cut is refused too.
func confirmWhole(ctx context.Context, s *session.Session, tokens syntax.Tokens) error {
	if s.IsAbandoned() {
		return nil
	}
	counted, err := s.Texts(ctx, "SHOW COUNT(*) WARNINGS")
	if err != nil || isCount(counted, 0) {
		return err
	}
	warnings, err := s.Texts(ctx, "SHOW WARNINGS LIMIT "+strconv.Itoa(session.MaxWarnings))
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		if message, isCut := cutWarnings[warning[1]]; isCut {
			return dialect.Failed(message)
		}
	}

	oftenCut := cutByMySQL
	if s.IsMariaDB() {
		oftenCut = cutByMariaDB
	}
	if !isCount(counted, len(warnings)) && hasAnyOf(tokens, oftenCut) {
		return dialect.Failed(tooManyWarnings)
	}
	return nil
}

// isCount reports whether a result is that one number.
func isCount(rows [][]string, count int) bool {
	return len(rows) == 1 && rows[0][0] == strconv.Itoa(count)
}
