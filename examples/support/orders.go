package main

import (
	"context"
	"fmt"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

var (
	sorts    = allowlist.MustMap(map[string]string{"newest": "placed DESC", "price": "cents"})
	ordersOf = param.MustSQL(`
		SELECT id, item, cents - refunded FROM orders
		WHERE customer = ? AND instr(lower(item), lower(?)) > 0 ORDER BY {}`, sorts)

	refundOrder = param.MustSQL(`
		UPDATE orders SET refunded = refunded + ?1
		WHERE id = ?2 AND customer = ?3 AND refunded + ?1 <= cents`)
)

type listOrdersArgs struct {
	Item string `json:"item,omitempty" validate:"freetext,max=100"`
	Sort string `json:"sort" validate:"freetext"` // the Map decides
}

type order struct {
	ID    string `json:"id"`
	Item  string `json:"item"`
	Cents int    `json:"cents"`
}

func (b *backend) listOrders(ctx context.Context, args listOrdersArgs) ([]order, error) {
	stmt, err := ordersOf.Bind(args.Sort, gate.Principal(ctx), args.Item)
	if err != nil {
		return nil, err
	}
	rows, err := b.db.Query(ctx, capability.FromContext(ctx), stmt)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	orders := []order{}
	for rows.Next() {
		var o order
		if err := rows.Scan(&o.ID, &o.Item, &o.Cents); err != nil {
			return nil, err
		}
		orders = append(orders, o)
	}
	return orders, rows.Err()
}

type refundArgs struct {
	Order  string `json:"order" pattern:"ORD-[0-9]{4}"`
	Cents  int    `json:"cents" validate:"min=1,max=5000"`
	Reason string `json:"reason" validate:"oneof=damaged late other"`
}

func (b *backend) refund(ctx context.Context, args refundArgs) (string, error) {
	stmt, err := refundOrder.Bind(args.Cents, args.Order, gate.Principal(ctx))
	if err != nil {
		return "", err
	}
	result, err := b.db.Exec(ctx, capability.FromContext(ctx), stmt)
	if err != nil {
		return "", err
	}
	changed, err := result.RowsAffected()
	if err != nil {
		return "", err
	}
	if changed == 0 {
		return "", gate.Failf("this customer has no such order with that much left to refund")
	}
	return fmt.Sprintf("refunded %d cents", args.Cents), nil
}

// The model writes these queries itself. The view picks the customer's rows, and
// learns who that is from the permit.
var myOrders = allowlist.MustTables(sqlite.Dialect(), []allowlist.Table{{
	Name:    "my_orders",
	Columns: []string{"id", "item", "status", "cents", "refunded", "placed"},
	Hidden:  []string{"customer", "risk"},
}}, allowlist.WithTenant("current_customer"))

type queryOrdersArgs struct {
	SQL allowlist.Select `json:"sql"`
}

func (b *backend) queryOrders(ctx context.Context, args queryOrdersArgs) (sink.Result, error) {
	return b.db.Select(ctx, capability.FromContext(ctx), args.SQL)
}
