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

	_, err := policy.Check("SELECT name /*!, email */ FROM customers")
	fmt.Println(err)
	// Output:
	// the query cannot have executable comments or optimizer hints; remove the comment that starts with /*!
}
