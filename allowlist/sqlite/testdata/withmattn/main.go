// This program uses mattn's driver, which would panic beside another of the same name.
package main

import (
	"context"
	"database/sql"
	"fmt"

	_ "github.com/mattn/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/sink"
)

func main() {
	ctx := context.Background()
	db := must.Get(sql.Open("sqlite3", ":memory:"))
	db.SetMaxOpenConns(1)
	must.Get(db.Exec("CREATE TABLE customers (name, email); INSERT INTO customers VALUES ('Ann', 'ann@mail.example')"))

	policy := allowlist.MustTables(sqlite.Dialect(), must.Get(sqlite.Load(ctx, db)), allowlist.WithHidden("customers.email"))
	shop := sink.NewSQL(db)
	query := must.Get(policy.Check("SELECT * FROM customers"))
	result := must.Get(shop.Select(ctx, capability.New(shop.AllowSelect(policy)), query))
	fmt.Println(sql.Drivers(), result.Columns, result.Rows)
}
