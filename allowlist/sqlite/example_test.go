package sqlite_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

// A model writes the whole query, and the policy says what it may read.
func Example() {
	ctx := context.Background()
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // each connection to :memory: has its own database
	if _, err := db.ExecContext(ctx, `
		CREATE TABLE customers (name TEXT, email TEXT);
		INSERT INTO customers VALUES ('Ann', 'ann@mail.example'), ('Bob', 'bob@mail.example')`); err != nil {
		log.Panic(err)
	}

	tables, err := sqlite.Load(ctx, db, "customers")
	if err != nil {
		log.Panic(err)
	}
	reports, err := allowlist.NewTables(sqlite.Dialect(), tables, allowlist.WithHidden("customers.email"))
	if err != nil {
		log.Panic(err)
	}
	if err := reports.Verify(ctx, db); err != nil {
		log.Panic(err)
	}
	shop := sink.NewSQL(db)
	grant := capability.New(shop.AllowSelect(reports))

	for _, text := range []string{"SELECT name FROM customers ORDER BY name", "SELECT email FROM customers", "DELETE FROM customers"} {
		query, err := reports.Check(text)
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		result, err := shop.Select(ctx, grant, query)
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(result.Columns, result.Rows)
	}
	// Output:
	// [name] [[Ann] [Bob]]
	// refused: the column "email" is not available here; use name
	// refused: send exactly one SELECT statement, which neither changes nor locks anything
}

// Where the model gives only values, a param.SQL is enough, and needs no dialect.
func Example_fixedStatement() {
	ctx := context.Background()
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // each connection to :memory: has its own database
	if _, err := db.ExecContext(ctx, `
		CREATE TABLE orders (id INTEGER, status TEXT);
		INSERT INTO orders VALUES (1, 'open'), (2, 'sent'), (3, 'open')`); err != nil {
		log.Panic(err)
	}

	byStatus, shop := param.MustSQL("SELECT id FROM orders WHERE status = ? ORDER BY id"), sink.NewSQL(db)
	grant := capability.New(shop.AllowQuery(byStatus))

	find := func(status string) (ids []int, err error) {
		stmt, err := byStatus.Bind(status)
		if err != nil {
			return nil, err
		}
		rows, err := shop.Query(ctx, grant, stmt)
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		for rows.Next() {
			var id int
			if err := rows.Scan(&id); err != nil {
				return nil, err
			}
			ids = append(ids, id)
		}
		return ids, rows.Err()
	}
	fmt.Println(find("open"))
	fmt.Println(find("' OR 1=1 --")) // only a status that no order has
	// Output:
	// [1 3] <nil>
	// [] <nil>
}
