package pgsql_test

import (
	"fmt"
	"log"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
)

func ExampleDialect() {
	reports, err := allowlist.NewTables(pgsql.Dialect(), []allowlist.Table{
		{Name: "customers", Columns: []string{"id", "name"}, Hidden: []string{"email"}},
		{Name: "orders", Columns: []string{"id", "customer", "cents"}},
	})
	if err != nil {
		log.Fatal(err)
	}

	for _, text := range []string{
		"SELECT name, sum(cents) FROM orders JOIN customers c ON c.id = customer GROUP BY name",
		"SELECT name FROM customers WHERE email LIKE 'a%'",
		"SELECT * FROM salaries",
		"SELECT 1; DROP TABLE orders",
	} {
		query, err := reports.Check(text)
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		fmt.Println(query) // a proof for sink.SQL's Select
	}
	// Output:
	// SELECT name, sum(cents) FROM orders JOIN customers c ON c.id = customer GROUP BY name
	// refused: the column "email" is not available here; use id, name
	// refused: the table "salaries" is not available; use customers, orders
	// refused: send exactly one SELECT statement, which neither changes nor locks anything
}
