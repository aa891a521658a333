package param_test

import (
	"database/sql"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
)

func init() { testenv.Seed() }

var (
	tables = allowlist.MustMap(map[string]string{"orders": `shop."Order Lines"`})
	sorts  = allowlist.MustMap(map[string]string{"newest": "placed DESC NULLS LAST, id"})
)

func errOf[T any](_ T, err error) error { return err }

func TestSQLText(t *testing.T) {
	two := []int{1, 2}
	for _, row := range []struct {
		name   string
		policy param.SQL
		args   []any
		want   string
	}{
		{"a hostile value", param.MustSQL("a = ?"), []any{"'; --"}, "a = ?"},
		{"two lists and a value", param.MustSQL("a IN (?) AND b = ? AND c not in(\n? )"), []any{two, 0, two}, "a IN (?, ?) AND b = ? AND c not in(\n?, ? )"},
		{"one value where a list fits", param.MustSQL("a IN (?)"), []any{7}, "a IN (?)"},
		{"a numbered list, used twice", param.MustSQL("a IN ($1) AND b = $2 OR c IN ($1)"), []any{two, 0}, "a IN ($1, $2) AND b = $3 OR c IN ($1, $2)"},
		{"numbers out of order", param.MustSQL("b = ?2 AND a IN (?1)"), []any{two, 0}, "b = ?3 AND a IN (?1, ?2)"},
		{"SQL Server's placeholders", param.MustSQL("a IN (@p1) AND @@rowcount = @p2"), []any{two, 0}, "a IN (@p1, @p2) AND @@rowcount = @p3"},
		{"Postgres's operators", param.MustSQL("j ? 'k' AND x::text IN ($1) AND v[1:2] = a$2"), []any{two}, "j ? 'k' AND x::text IN ($1, $2) AND v[1:2] = a$2"},
		{"marks in quotes and comments", param.MustSQL("'?''{}' \"?\" `?` E'\\'?' $$?$$ $t$ $1 $t$ /* ? */ -- ?\n IN (?)"), []any{two}, "'?''{}' \"?\" `?` E'\\'?' $$?$$ $t$ $1 $t$ /* ? */ -- ?\n IN (?, ?)"},
		{"MySQL's escapes", param.MustSQL(`'it\'s ?' "\"{}" IN (?)`), []any{two}, `'it\'s ?' "\"{}" IN (?, ?)`},
		{"MySQL's comment", param.MustSQL("# why? $1 {}\n IN (?)"), []any{two}, "# why? $1 {}\n IN (?, ?)"},
		{"a quote in MySQL's comment", param.MustSQL("# don't\n IN (?) # won't"), []any{two}, "# don't\n IN (?, ?) # won't"},
		{"MySQL's double minus", param.MustSQL("5--? IN (?)"), []any{1, two}, "5--? IN (?, ?)"},
		{"MySQL's executable comment", param.MustSQL("1 /*! AND a IN (?) */"), []any{two}, "1 /*! AND a IN (?, ?) */"},
		{"SQLite's comment with no space", param.MustSQL("--why?\n IN (?)"), []any{two}, "--why?\n IN (?, ?)"},
		{"a string that ends in a backslash", param.MustSQL(`? ESCAPE '\' IN (?) ESCAPE '\'`), []any{1, two}, `? ESCAPE '\' IN (?, ?) ESCAPE '\'`},
		{"Postgres's # operators", param.MustSQL("j #> '{}' IN ($1) ORDER BY {}", sorts), []any{"newest", two}, "j #> '{}' IN ($1, $2) ORDER BY placed DESC NULLS LAST, id"},
		{"SQL Server's temporary table", param.MustSQL("FROM #t WHERE a IN (?)"), []any{two}, "FROM #t WHERE a IN (?, ?)"},
		{"named placeholders", param.MustSQL("a = :a"), []any{sql.Named("a", 1)}, "a = :a"},
		{"slots and a list", param.MustSQL("FROM {} WHERE a IN (?) ORDER BY {}", tables, sorts), []any{"orders", "newest", two}, `FROM shop."Order Lines" WHERE a IN (?, ?) ORDER BY placed DESC NULLS LAST, id`},
	} {
		t.Run(row.name, func(t *testing.T) {
			stmt, err := row.policy.Bind(row.args...)
			require.NoError(t, err)
			assert.Equal(t, row.want, stmt.String())
		})
	}
}

func TestSQLValuesAreCopiedScalars(t *testing.T) {
	type status string
	blob, list, number, now := []byte("a"), []status{"x", "y"}, 5, time.Now()
	stmt, err := param.MustSQL("? ? ? ? ? ? ? ? IN (?)").Bind(blob, &number, nil, (*int)(nil), true, now, sql.NullString{String: "s", Valid: true}, []byte{}, list)
	require.NoError(t, err)
	blob[0], list[0], number = 'z', "z", 0
	stmt.Args()[0].([]byte)[0] = 'z'
	assert.Equal(t, []any{[]byte("a"), int64(5), nil, nil, true, now, "s", []byte{}, "x", "y"}, stmt.Args())
}

func TestSQLRefusals(t *testing.T) {
	one := param.MustSQL("a = ?")
	in := param.MustSQL("a IN (?)")
	sorted := param.MustSQL("ORDER BY {}", sorts)
	for _, row := range []struct {
		name   string
		policy param.SQL
		args   []any
		code   string
	}{
		{"too few values", one, nil, sinksafe.CodeInvalidValue},
		{"too few values after Postgres's #", param.MustSQL("a # b = $1"), nil, sinksafe.CodeInvalidValue},
		{"too many values", one, []any{1, 2}, sinksafe.CodeInvalidValue},
		{"a list outside IN", one, []any{[]int{1}}, sinksafe.CodeInvalidValue},
		{"a map", one, []any{map[string]any{}}, sinksafe.CodeInvalidValue},
		{"a struct", one, []any{struct{}{}}, sinksafe.CodeInvalidValue},
		{"an output parameter", one, []any{sql.Named("a", sql.Out{})}, sinksafe.CodeInvalidValue},
		{"NaN", one, []any{math.NaN()}, sinksafe.CodeInvalidValue},
		{"an integer beyond int64", one, []any{uint64(1) << 63}, sinksafe.CodeInvalidValue},
		{"a NUL", one, []any{"a\x00"}, sinksafe.CodeInvalidValue},
		{"invalid UTF-8", one, []any{"\xff"}, sinksafe.CodeInvalidValue},
		{"an empty list", in, []any{[]int{}}, sinksafe.CodeInvalidValue},
		{"a list of lists", in, []any{[][]int{{1}}}, sinksafe.CodeInvalidValue},
		{"a list that is also used outside IN", param.MustSQL("a = $1 OR b IN ($1)"), []any{[]int{1}}, sinksafe.CodeInvalidValue},
		{"a number for a slot", sorted, []any{1}, sinksafe.CodeInvalidValue},
		{"nil for a slot", sorted, []any{nil}, sinksafe.CodeInvalidValue},
		{"an unlisted name for a slot", sorted, []any{"id"}, sinksafe.CodeNotListed},
		{"the identifier in place of its name", sorted, []any{"placed DESC NULLS LAST, id"}, sinksafe.CodeNotListed},
		{"a list over the limit", in, []any{make([]int, 10_001)}, sinksafe.CodeTooLarge},
		{"text over the limit", one, []any{strings.Repeat("a", 16<<20+1)}, sinksafe.CodeTooLarge},
		{"the zero policy", param.SQL{}, nil, sinksafe.CodeNoProof},
	} {
		t.Run(row.name, func(t *testing.T) {
			testenv.Refused(t, errOf(row.policy.Bind(row.args...)), row.code)
		})
	}
	require.NoError(t, errOf(in.Bind(make([]int, 10_000))))
}

func TestBadSQL(t *testing.T) {
	only := func(value string) allowlist.Map[string] { return allowlist.MustMap(map[string]string{"a": value}) }
	for _, row := range []struct {
		name string
		err  error
	}{
		{"no text", errOf(param.NewSQL(" "))},
		{"a slot with no map", errOf(param.NewSQL("ORDER BY {}"))},
		{"a map for a slot in quotes", errOf(param.NewSQL("a = '{}'", sorts))},
		{"two styles of placeholder", errOf(param.NewSQL("? ?1"))},
		{"as many placeholders in either reading", errOf(param.NewSQL("a IN (?) # b IN (?)\n--c IN (?)"))},
		{"placeholder zero", errOf(param.NewSQL("$0"))},
		{"an open dollar quote", errOf(param.NewSQL("$$ a"))},
		{"the zero map", errOf(param.NewSQL("{}", allowlist.Map[string]{}))},
		{"a statement in a map", errOf(param.NewSQL("{}", only("a; DELETE FROM t")))},
		{"a subquery in a map", errOf(param.NewSQL("{}", only("(SELECT 1)")))},
	} {
		t.Run(row.name, func(t *testing.T) { assert.Error(t, row.err) })
	}
}
