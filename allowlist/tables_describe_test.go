package allowlist_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
)

type details = map[string]allowlist.ColumnDetails

func refersTo(column, table, reference string) allowlist.ForeignKey {
	return allowlist.ForeignKey{Columns: []string{column}, To: allowlist.TableName{Name: table}, References: []string{reference}}
}

func shop() []allowlist.Table {
	return []allowlist.Table{
		{
			Name: "customers", Columns: []string{"id", "name", "email", "tier"}, PrimaryKey: []string{"id"},
			Comment: "People who\n have ordered */ once",
			Details: details{
				"id":    {Type: "integer", NotNull: true},
				"name":  {Type: "text", NotNull: true, Comment: "As printed"},
				"email": {Type: "address", Comment: "Verified"},
				"tier":  {Type: "tier", Values: []string{"gold", "o'ther"}},
			},
		},
		{
			Name: "order", Columns: []string{"shop", "number", "customer", "contact", "clerk"}, PrimaryKey: []string{"shop", "number"},
			ForeignKeys: []allowlist.ForeignKey{
				refersTo("customer", "customers", "id"),
				refersTo("contact", "customers", "email"),
				refersTo("clerk", "payroll", "id"),
			},
		},
		{Name: "order_2026", Columns: []string{"shop"}, PartitionOf: allowlist.TableName{Name: "order"}},
	}
}

func TestDescribeHasTypesKeysValuesAndComments(t *testing.T) {
	policy := allowlist.MustTables(sqlite.Dialect(), shop(), allowlist.WithHidden("customers.email"))
	rules, tables, _ := strings.Cut(policy.Describe(), "\n")
	assert.Regexp(t, "read-only SQLite query.*64 KiB.*OFFSET", rules)
	assert.Equal(t, `customers(id integer PRIMARY KEY, name text NOT NULL /* As printed */, tier tier IN ('gold', 'o''ther')) /* People who have ordered * / once */
"order"(shop, number, customer REFERENCES customers(id), contact, clerk, PRIMARY KEY (shop, number))
`, tables)
	assert.Equal(t, rules+"\ncustomers /* People who have ordered * / once */\n\"order\"\n", policy.ListTables())
}

func TestDescribeLeavesOutAKeyWithAHiddenPart(t *testing.T) {
	policy := allowlist.MustTables(sqlite.Dialect(), shop(), allowlist.WithHidden("order.number", "customers.id"))
	assert.NotContains(t, policy.Describe(), "PRIMARY KEY")
	assert.Contains(t, policy.Describe(), `"order"(shop, customer, contact REFERENCES customers(email), clerk)`)
}

func TestDescribeDropsCommentsThatNameSomethingHidden(t *testing.T) {
	for comment, isShown := range map[string]bool{
		"Who to write to; see EMAIL":   false,
		"联系人的email地址":                  false,
		"A row of payroll":             false,
		"Copied from customers.name":   false,
		"The name of one of CUSTOMERS": false,
		"Its trade name":               true, // a visible column has that name too
		"Has been emailed":             true,
		"One of the customers":         true,
	} {
		t.Run(comment, func(t *testing.T) {
			tables := append(shop(), allowlist.Table{Name: "shops", Columns: []string{"name"}, Comment: comment, Details: details{"name": {Comment: comment}}})
			policy := allowlist.MustTables(sqlite.Dialect(), tables, allowlist.WithHidden("customers.email", "customers.name"))
			assert.Equal(t, isShown, strings.Contains(policy.Describe(), comment))
			assert.Equal(t, isShown, strings.Contains(policy.ListTables(), comment))
		})
	}
}

func TestADialectIsGivenNoDetailOfAHiddenColumn(t *testing.T) {
	var d recorder
	given := shop()
	allowlist.MustTables(&d, given, allowlist.WithHidden("customers.email"))
	assert.NotContains(t, d.Tables[0].Details, "email")
	assert.Equal(t, shop(), given)
}

func TestDescribeTable(t *testing.T) {
	policy := allowlist.MustTables(sqlite.Dialect(), shop())
	for _, name := range []string{`"order"`, "order", " ORDER ", "`order`", "main.order", "“order”"} {
		described, err := policy.DescribeTable(name)
		require.NoError(t, err, name)
		assert.True(t, strings.HasPrefix(described, `"order"(shop, `), described)
	}

	_, err := policy.DescribeTable("customer")
	assert.Equal(t, sinksafe.CodeNotListed, sinksafe.Code(err))
	assert.ErrorContains(t, err, "did you mean customers?")

	_, unlisted := policy.DescribeTable("payroll")
	_, missing := policy.DescribeTable("payrole")
	assert.Equal(t, strings.Replace(missing.Error(), "payrole", "payroll", 1), unlisted.Error())

	_, err = allowlist.Tables{}.DescribeTable("order")
	assert.Equal(t, sinksafe.CodeNoProof, sinksafe.Code(err))
}

func TestATableStaysOnItsLine(t *testing.T) {
	var values []string
	for i := range 150 {
		values = append(values, fmt.Sprint("a\r\n", i))
	}
	table := allowlist.Table{Name: "a\nb", Columns: []string{"c\nd"}, Comment: strings.Repeat("/*/ long\n", 1000), Details: details{"c\nd": {Values: values}}}
	outline := allowlist.MustTables(sqlite.Dialect(), []allowlist.Table{table}).Outline()
	full := outline.Tables[0].Full
	assert.NotContains(t, full, "\n")
	assert.Contains(t, full, "and 50 more")
	assert.Equal(t, 1, strings.Count(full, "*/"))
	assert.Less(t, len(full), 3000)
	assert.Less(t, len(outline.Tables[0].Brief), 120)
}
