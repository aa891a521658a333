package param_test

import (
	"fmt"
	"log"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/schema"
)

func ExampleSQL() {
	sorts := allowlist.MustMap(map[string]string{"newest": "placed DESC", "price": "cents"})
	list := param.MustSQL("SELECT id FROM orders WHERE status IN (?) ORDER BY {}", sorts)

	for _, sort := range []string{"newest", "1; DROP TABLE orders"} {
		stmt, err := list.Bind(sort, []string{"open", "sent"})
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		fmt.Println(stmt, stmt.Args())
	}
	// Output:
	// SELECT id FROM orders WHERE status IN (?, ?) ORDER BY placed DESC [open sent]
	// refused: value 1: "1; DROP TABLE orders" is not a choice; use one of newest, price
}

func ExampleCommand() {
	history := param.MustCommand("git log --oneline {} --", schema.MustPattern(`[\w./-]+`))

	for _, branch := range []string{"release/2.1", "main; id", "--all"} {
		argv, err := history.Bind(branch)
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		fmt.Printf("%q\n", argv.Args())
	}
	// Output:
	// ["git" "log" "--oneline" "release/2.1" "--"]
	// refused: value 1: "main; id" must match [\w./-]+
	// refused: value 1 must not start with a dash
}

func ExampleEndpoint() {
	order := param.MustEndpoint("GET", "https://api.example.com/orders/{}?lang={}")

	// The first call's second value stays one value. The second call would leave /orders.
	for _, id := range []string{"1001", "../admin"} {
		request, err := order.Bind(id, "en&admin=1")
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		fmt.Println(request.Method(), request.URL())
	}
	// Output:
	// GET https://api.example.com/orders/1001?lang=en%26admin%3D1
	// refused: value 1 must be one path segment: not empty, and with no slash
}

func ExampleTemplate() {
	greeting := param.MustTemplate("<p>Hello, {{.Name}}</p>")

	for _, name := range []string{"Ann", "<script>alert(1)</script>"} {
		page, err := greeting.Bind(map[string]string{"Name": name})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(page)
	}
	// Output:
	// <p>Hello, Ann</p>
	// <p>Hello, &lt;script&gt;alert(1)&lt;/script&gt;</p>
}
