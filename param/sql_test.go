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
	for _, c := range []struct {
		q    param.SQL
		args []any
		want string
	}{
		{param.MustSQL("a = ?"), []any{"'; --"}, "a = ?"},
		{param.MustSQL("a IN (?) AND b = ? AND c not in(\n? )"), []any{two, 0, two}, "a IN (?, ?) AND b = ? AND c not in(\n?, ? )"},
		{param.MustSQL("a IN (?)"), []any{7}, "a IN (?)"},
		{param.MustSQL("a IN ($1) AND b = $2 OR c IN ($1)"), []any{two, 0}, "a IN ($1, $2) AND b = $3 OR c IN ($1, $2)"},
		{param.MustSQL("b = ?2 AND a IN (?1)"), []any{two, 0}, "b = ?3 AND a IN (?1, ?2)"},
		{param.MustSQL("a IN (@p1) AND @@rowcount = @p2"), []any{two, 0}, "a IN (@p1, @p2) AND @@rowcount = @p3"},
		{param.MustSQL("j ? 'k' AND x::text IN ($1) AND v[1:2] = a$2"), []any{two}, "j ? 'k' AND x::text IN ($1, $2) AND v[1:2] = a$2"},
		{param.MustSQL("'?''{}' \"?\" `?` E'\\'?' $$?$$ $t$ $1 $t$ /* ? */ -- ?\n IN (?)"), []any{two}, "'?''{}' \"?\" `?` E'\\'?' $$?$$ $t$ $1 $t$ /* ? */ -- ?\n IN (?, ?)"},
		{param.MustSQL("a = :a"), []any{sql.Named("a", 1)}, "a = :a"},
		{param.MustSQL("FROM {} WHERE a IN (?) ORDER BY {}", tables, sorts), []any{"orders", "newest", two}, `FROM shop."Order Lines" WHERE a IN (?, ?) ORDER BY placed DESC NULLS LAST, id`},
	} {
		stmt, err := c.q.Bind(c.args...)
		require.NoError(t, err, c.q)
		assert.Equal(t, c.want, stmt.String())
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
	one, in, sorted := param.MustSQL("a = ?"), param.MustSQL("a IN (?)"), param.MustSQL("ORDER BY {}", sorts)
	for code, errs := range map[string][]error{
		sinksafe.CodeInvalidValue: {
			errOf(one.Bind()), errOf(one.Bind(1, 2)), errOf(one.Bind([]int{1})), errOf(one.Bind(map[string]any{})), errOf(one.Bind(struct{}{})),
			errOf(one.Bind(sql.Named("a", sql.Out{}))), errOf(one.Bind(math.NaN())), errOf(one.Bind(uint64(1) << 63)), errOf(one.Bind("a\x00")), errOf(one.Bind("\xff")),
			errOf(in.Bind([]int{})), errOf(in.Bind([][]int{{1}})), errOf(param.MustSQL("a = $1 OR b IN ($1)").Bind([]int{1})),
			errOf(sorted.Bind(1)), errOf(sorted.Bind(nil)),
		},
		sinksafe.CodeNotListed: {errOf(sorted.Bind("id")), errOf(sorted.Bind("placed DESC NULLS LAST, id"))},
		sinksafe.CodeTooLarge:  {errOf(in.Bind(make([]int, 10_001))), errOf(one.Bind(strings.Repeat("a", 16<<20+1)))},
		sinksafe.CodeNoProof:   {errOf(param.SQL{}.Bind())},
	} {
		for i, err := range errs {
			testenv.Refused(t, err, code, "case %d", i)
		}
	}
	require.NoError(t, errOf(in.Bind(make([]int, 10_000))))
}

func TestBadSQL(t *testing.T) {
	for i, err := range []error{
		errOf(param.NewSQL(" ")), errOf(param.NewSQL("ORDER BY {}")), errOf(param.NewSQL("a = '{}'", sorts)), errOf(param.NewSQL("? ?1")),
		errOf(param.NewSQL("$0")), errOf(param.NewSQL("$$ a")), errOf(param.NewSQL("{}", allowlist.Map[string]{})),
		errOf(param.NewSQL("{}", allowlist.MustMap(map[string]string{"a": "a; DELETE FROM t"}))),
		errOf(param.NewSQL("{}", allowlist.MustMap(map[string]string{"a": "(SELECT 1)"}))),
	} {
		assert.Error(t, err, "case %d", i)
	}
}
