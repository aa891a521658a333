package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/check"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/pool"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

const (
	// minValueLimit keeps a small limit on results from refusing values that are only read in passing.
	minValueLimit = 1 << 20

	// maxHeldBytes bounds the long values that a query makes, all together, where the driver does not bound memory.
	maxHeldBytes = 512 << 20

	// maxUnmeasuredWidth is the number of columns past which SQL measures each row before a driver copies it.
	maxUnmeasuredWidth = 64

	// textMark goes before each text where a driver would take some for times.
	textMark = "t"
)

// A statement is what a connection is given for one query.
type statement struct {
	sql  string
	args []string

	maxValueBytes, maxRowBytes int
	needsClock, marksText      bool
}

// statementFor makes up in SQL for whatever a connection's driver lacks.
func (e *Engine) statementFor(query *check.Query, conn *pool.Conn, live *snapshot, r allowlist.Run) (statement, error) {
	s := statement{
		maxValueBytes: valueLimit(query.Runnable, conn, r),
		maxRowBytes:   r.MaxRowBytes(),
		marksText:     live.parsesTimes,
	}
	text, views := live.tenantViews.standInFor(query.Runnable)
	if len(views) > 0 {
		s.args = []string{r.Tenant}
	}
	isWrapped := len(views) > 0 || !runsAsItIs(query, conn, live)
	if isWrapped {
		text = text.WithoutAffinity(len(query.Columns))
	}

	bounds := sqltext.Bounds{ValueBytes: s.maxValueBytes, IsEnforced: conn.HasLimits(), HasClock: conn.IsNcruces()}
	guarded, hasGuards, err := text.Guarded(bounds)
	if err != nil {
		return statement{}, refuseUnguarded(err)
	}
	s.sql = guarded
	s.needsClock = hasGuards && bounds.HasClock
	if !conn.InterruptsEveryRow() { // it will find all the rows at once
		s.sql = withLimit(s.sql, text.TakesLimit(), r.MaxRows+1)
	}
	if isWrapped {
		s.sql = s.around(s.sql, views, len(query.Columns), conn)
	}

	usesGuardFunctions := hasGuards || s.marksText || len(query.Columns) > maxUnmeasuredWidth
	for _, name := range sqltext.GuardFunctions {
		if usesGuardFunctions && slices.Contains(live.Replaced, name) {
			return statement{}, refuseReplacedGuard(name)
		}
	}
	return s, nil
}

// runsAsItIs reports whether a query needs no other around it.
func runsAsItIs(query *check.Query, conn *pool.Conn, live *snapshot) bool {
	if conn.GivesStoredValues() {
		return true
	}
	isWide := len(query.Columns) > maxUnmeasuredWidth
	return conn.JudgesStatements() && !isWide && !live.mayConvert(query)
}

// withLimit bounds the rows of a query. It adds no subquery if it need not, since that is slow to compile.
func withLimit(query string, takesLimit bool, rows int) string {
	if !takesLimit {
		query = "SELECT * FROM (" + query + ")"
	}
	return query + " LIMIT " + strconv.Itoa(rows)
}

// valueLimit returns the size of the longest value that a query may read or make.
func valueLimit(query sqltext.Text, conn *pool.Conn, r allowlist.Run) int {
	limit := max(r.MaxBytes, minValueLimit)
	if conn.IsNcruces() {
		return limit
	}
	if !conn.HasLimits() && !query.Grows() { // nothing would enforce a lower one
		return limit
	}
	share := max(maxHeldBytes, limit) / max(query.LongValues(), 1)
	return min(limit, share)
}

// around puts a query within another, after the CTEs that stand in for views:
//
//	WITH sinksafe_rows(c0, c1) AS (<query>) SELECT +c0, +c1 FROM sinksafe_rows
//
// With its plus a column has no declared type, by which drivers turn stored values into times and booleans.
func (s statement) around(query string, ctes []string, width int, conn *pool.Conn) string {
	names := make([]string, width)
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	list := "(" + strings.Join(names, ",") + ")"

	isWide := width > maxUnmeasuredWidth
	if isWide || s.marksText { // the OFFSET has each value computed once, however often it is named
		query = "SELECT * FROM (" + query + ") LIMIT -1 OFFSET 0"
	}
	if isWide {
		ctes = append(ctes, "sinksafe_wide"+list+" AS ("+query+")")
		tooLarge := sqltext.Fail(sqltext.LargeValue)
		query = fmt.Sprintf("SELECT * FROM sinksafe_wide WHERE CASE WHEN %s > %d THEN %s ELSE 1 END", totalSize(names), s.maxRowBytes, tooLarge)
	}
	if conn.InterruptsEveryRow() {
		ctes = append(ctes, "sinksafe_rows"+list+" AS ("+query+")")
	} else { // so all the work must come before the first row
		ctes = append(ctes, "sinksafe_rows"+list+" AS MATERIALIZED ("+query+")")
	}

	items := make([]string, width)
	for i, name := range names {
		items[i] = "+" + name
		if s.marksText {
			items[i] = fmt.Sprintf("CASE typeof(%[1]s) WHEN 'text' THEN '%[2]s' || %[1]s ELSE %[1]s END", name, textMark)
		}
	}
	return "WITH " + strings.Join(ctes, ", ") + " SELECT " + strings.Join(items, ",") + " FROM sinksafe_rows"
}

// totalSize returns SQL for the bytes in some columns. It adds them by halves, since SQLite bounds the depth of a sum.
func totalSize(columns []string) string {
	if len(columns) == 1 {
		return "ifnull(" + sqltext.SizeOf(columns[0]) + ", 0)"
	}
	half := len(columns) / 2
	return "(" + totalSize(columns[:half]) + " + " + totalSize(columns[half:]) + ")"
}

func removeMarks(row []any) {
	for i, value := range row {
		if text, isText := value.(string); isText {
			row[i] = strings.TrimPrefix(text, textMark)
		}
	}
}
