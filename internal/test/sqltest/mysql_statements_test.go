package sqltest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

func onEachMySQL(t *testing.T, test func(*testing.T, *sink.SQL)) {
	const script = "CREATE TABLE notes (id bigint PRIMARY KEY, body text, `why?` int); INSERT INTO notes VALUES (1, 'c', 3), (2, 'b', 2), (3, 'it''s?', 1)"
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		for _, interpolate := range []bool{false, true} {
			config := server.New(t, script).Config
			config.InterpolateParams = interpolate
			config.MultiStatements = interpolate
			test(t, sink.NewSQL(mysqltest.Open(t, config)))
		}
	})
}

func TestValuesStayDataOnMySQL(t *testing.T) {
	insert := param.MustSQL("INSERT INTO notes (id, body) VALUES (?, ?)")
	find := param.MustSQL("SELECT body FROM notes WHERE body = ?")
	onEachMySQL(t, func(t *testing.T, db *sink.SQL) {
		for i, text := range []string{"O'Brien", "x' OR '1'='1", "'); DROP TABLE notes; -- ", `\'`, `\`, "? {} # `", `茶' "`} {
			require.NoError(t, exec(t, db, insert, 10+i, text))
			assert.Equal(t, []string{text}, column(t, db, find, text))
		}
	})
}

func TestMySQLsQuotesAndComments(t *testing.T) {
	sorts := allowlist.MustMap(map[string]string{"why": "`why?` DESC"})
	ids := []int{1, 3}
	onEachMySQL(t, func(t *testing.T, db *sink.SQL) {
		for _, test := range []struct {
			name      string
			statement param.SQL
			args      []any
			want      []string
		}{
			{"backticks", param.MustSQL("SELECT `why?` FROM notes WHERE id IN (?) ORDER BY {}", sorts), []any{"why", ids}, []string{"3", "1"}},
			{"an escaped quote", param.MustSQL(`SELECT id FROM notes WHERE body = 'it\'s?' AND id IN (?)`), []any{ids}, []string{"3"}},
			{"two escaped quotes", param.MustSQL(`SELECT id FROM notes WHERE body <> '\'' AND id IN (?) AND body <> '\''`), []any{ids}, []string{"1", "3"}},
			{"double quotes", param.MustSQL(`SELECT id FROM notes WHERE body IN ("it's?", "\"{}?") AND id IN (?)`), []any{ids}, []string{"3"}},
			{"a comment", param.MustSQL("SELECT id FROM notes # which? not $1, {} or :these\nWHERE id IN (?) # isn't it?"), []any{ids}, []string{"1", "3"}},
			{"a plain comment", param.MustSQL("SELECT id FROM notes WHERE id IN (?) # which?"), []any{ids}, []string{"1", "3"}},
			{"two dashes", param.MustSQL("SELECT id--? FROM notes WHERE id IN (?) -- why?"), []any{10, ids}, []string{"11", "13"}},
			{"a variable", param.MustSQL("SELECT @n := id FROM notes WHERE id IN (?)"), []any{ids}, []string{"1", "3"}},
		} {
			assert.Equal(t, test.want, column(t, db, test.statement, test.args...), test.name)
		}
	})
}
