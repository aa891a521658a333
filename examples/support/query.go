package main

import (
	"context"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/sink"
)

// The model writes these queries itself. The view picks the customer's rows, and
// learns who that is from the permit.
var myOrders = allowlist.MustTables(sqlite.Dialect(), []allowlist.Table{{
	Name:    "my_orders",
	Columns: []string{"id", "item", "status", "cents", "refunded", "placed"},
	Hidden:  []string{"customer", "risk"},
}}, allowlist.WithTenant("current_customer"))

type queryOrdersArgs struct {
	SQL string `json:"sql" validate:"freetext"`
}

func (b *backend) queryOrders(ctx context.Context, args queryOrdersArgs) (sink.Result, error) {
	query, err := myOrders.Check(args.SQL)
	if err != nil {
		return sink.Result{}, err
	}
	return b.db.Select(ctx, capability.FromContext(ctx), query)
}
