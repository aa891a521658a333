package mysql_test

import (
	"fmt"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
)

func Example() {
	policy := allowlist.MustTables(mysql.Dialect(), []allowlist.Table{
		{Name: "customers", Columns: []string{"id", "name"}, Hidden: []string{"email"}},
	})

	query, _ := policy.Check("SELECT * FROM customers ORDER BY name LIMIT 5")
	fmt.Println(query)

	_, err := policy.Check("SELECT name /*!, email */ FROM customers")
	fmt.Println(err)

	grants, _ := policy.Grants("agent@10.%")
	fmt.Print(grants)
	// Output:
	// SELECT id, name FROM customers ORDER BY name LIMIT 5
	// the query cannot have executable comments or optimizer hints; remove the comment that starts with /*!
	// GRANT SELECT (`id`, `name`), SHOW VIEW ON `customers` TO `agent`@`10.%`;
}
