package pgsql_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

const detailed = `
	CREATE SCHEMA kinds;
	CREATE TYPE stage AS ENUM ('new', 'done'); ALTER TYPE stage ADD VALUE 'it''s late' BEFORE 'done';
	CREATE TYPE kinds."Size" AS ENUM ('S', 'L');
	CREATE TYPE public.name AS ENUM ('x');
	CREATE TYPE place AS (street text, gone int, city text); ALTER TYPE place DROP ATTRIBUTE gone;
	CREATE DOMAIN code AS varchar(8) NOT NULL;
	CREATE DOMAIN sku AS code;
	CREATE DOMAIN step AS stage;
	CREATE DOMAIN steps AS step[];
	CREATE TABLE payroll (id int PRIMARY KEY);
	CREATE DOMAIN slip AS payroll;

	CREATE TABLE events (day date, id int, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
	CREATE TABLE events_2026 PARTITION OF events FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
	CREATE TABLE items (
		id bigint PRIMARY KEY, price numeric(10, 2) NOT NULL, labels varchar(5)[], stage stage, stages stage[], size kinds."Size",
		name public.name, places place[], sku sku, skus sku[], step step, steps steps, pay payroll, pays payroll[], slip slip,
		parent bigint REFERENCES items, payee int REFERENCES payroll, event int, day date, FOREIGN KEY (day, event) REFERENCES events (day, id));
	CREATE TABLE heirs () INHERITS (items);
	CREATE VIEW recent AS SELECT stage, sku, pay FROM items;
	CREATE MATERIALIZED VIEW totals AS SELECT stage, sum(price) FROM items GROUP BY 1;
	COMMENT ON TABLE items IS 'What we sell'; COMMENT ON COLUMN items.price IS 'In euros';
	COMMENT ON VIEW recent IS 'Copied from payroll'; COMMENT ON COLUMN recent.stage IS 'So far';
	COMMENT ON MATERIALIZED VIEW totals IS 'Nightly';`

func TestLoadGivesDetailsToARoleWithColumnGrants(t *testing.T) {
	db := pgtest.New(t, detailed)
	role, pool := db.Role(t)
	pgtest.Exec(t, db.DB, "GRANT SELECT (id) ON items TO "+role)
	tables := must.Get(pgsql.Load(t.Context(), pool, "items", "events", "events_2026", "heirs", "recent", "totals"))
	items, events, partition, heirs, recent, totals := tables[0], tables[1], tables[2], tables[3], tables[4], tables[5]

	stages := []string{"new", "it's late", "done"}
	assert.Equal(t, map[string]allowlist.ColumnDetails{
		"id":     {Type: "bigint", NotNull: true},
		"price":  {Type: "numeric(10,2)", NotNull: true, Comment: "In euros"},
		"labels": {Type: "character varying(5)[]"},
		"stage":  {Type: "stage", Values: stages},
		"stages": {Type: "stage[]", Values: stages},
		"size":   {Type: `kinds."Size"`, Values: []string{"S", "L"}},
		"name":   {Type: "public.name", Values: []string{"x"}},
		"places": {Type: "place[]", Fields: []string{"street", "city"}},
		"sku":    {Type: "sku", Base: "character varying(8)", NotNull: true},
		"skus":   {Type: "sku[]", Base: "character varying(8)[]"},
		"step":   {Type: "step", Base: "stage", Values: stages},
		"steps":  {Type: "steps", Base: "stage[]", Values: stages},
		"pay":    {Type: "record"},
		"pays":   {Type: "record[]"},
		"slip":   {Type: "slip", Base: "record"},
		"parent": {Type: "bigint"},
		"payee":  {Type: "integer"},
		"event":  {Type: "integer"},
		"day":    {Type: "date"},
	}, items.Details)
	assert.Equal(t, "What we sell", items.Comment)

	inPublic := func(name string) allowlist.TableName { return allowlist.TableName{Schema: "public", Name: name} }
	assert.Equal(t, []string{"id"}, items.PrimaryKey)
	assert.Equal(t, []string{"id", "day"}, events.PrimaryKey)
	assert.ElementsMatch(t, []allowlist.ForeignKey{
		{Columns: []string{"day", "event"}, To: inPublic("events"), References: []string{"day", "id"}},
		{Columns: []string{"parent"}, To: inPublic("items"), References: []string{"id"}},
		{Columns: []string{"payee"}, To: inPublic("payroll"), References: []string{"id"}},
	}, items.ForeignKeys)
	assert.Equal(t, inPublic("events"), partition.PartitionOf)
	assert.Zero(t, heirs.PartitionOf, "a child can have columns that its parent lacks")

	assert.Equal(t, map[string]allowlist.ColumnDetails{
		"stage": {Type: "stage", Values: stages, Comment: "So far"},
		"sku":   {Type: "sku", Base: "character varying(8)"},
		"pay":   {Type: "record"},
	}, recent.Details)
	assert.Equal(t, "Nightly", totals.Comment)
	assert.Equal(t, "numeric", totals.Details["sum"].Type)

	description := allowlist.MustTables(pgsql.Dialect(), tables).Describe()
	assert.Contains(t, description, "places place[] WITH FIELDS (street, city), sku sku DOMAIN OF character varying(8) NOT NULL")
	assert.NotContains(t, description, "payroll")
}

func TestAnErrorDoesNotNameATableByItsRowType(t *testing.T) {
	db := pgtest.New(t, detailed)
	items := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), db.DB, "items")))
	for query, want := range map[string]string{
		"SELECT pay + 1 FROM items":           "does not fit the types",
		"SELECT pays::int FROM items":         "does not fit the types",
		"SELECT coalesce(slip, 1) FROM items": "does not fit the types",
		"SELECT pay, count(*) FROM items":     "GROUP BY",
		"SELECT 1 / count(pay) FROM items":    "division by zero",
	} {
		refusal := testenv.Refused(t, errOf(sqltest.Select(t, db.DB, items, query)), sinksafe.CodeQueryFailed)
		assert.Contains(t, refusal.Error(), want)
		assert.NotContains(t, refusal.Error(), "payroll")
	}
}

func BenchmarkALargeCatalogue(b *testing.B) {
	const tables, perTransaction = 5000, 250 // a transaction has only so many locks
	db := pgtest.New(b, "CREATE TYPE stage AS ENUM ('new', 'done'); CREATE TABLE t0 (id int PRIMARY KEY, secret text); REVOKE CREATE ON SCHEMA public FROM PUBLIC")
	for first := 1; first < tables; first += perTransaction {
		pgtest.Exec(b, db.DB, fmt.Sprintf(`DO $$ BEGIN FOR i IN %d..%d LOOP EXECUTE format(
			'CREATE TABLE t%%s (id int PRIMARY KEY, up int REFERENCES t%%s, stage stage, a int, b int, c date, d date, e bool, f real, g real);
			COMMENT ON TABLE t%%1$s IS ''One of many''', i, i - 1); END LOOP; END $$`, first, first+perTransaction-1))
	}
	load := func() allowlist.Tables {
		return allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(b.Context(), db.DB)), allowlist.WithHidden("t0.secret"))
	}
	b.Run("Load", func(b *testing.B) {
		for b.Loop() {
			load()
		}
	})
	b.Run("Verify", func(b *testing.B) {
		all := load()
		role, pool := db.Role(b)
		pgtest.Exec(b, db.DB, must.Get(all.Grants(role)))
		for b.Loop() {
			require.NoError(b, all.Verify(b.Context(), pool))
		}
	})
}
