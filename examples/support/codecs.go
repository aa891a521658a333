package main

import (
	"context"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/param"
)

var (
	listingFormat = codec.YAML()
	addListing    = param.MustSQL("INSERT INTO listings VALUES (?, ?, ?)")
)

func checkListing(text string) (codec.Doc, error) { return listingFormat.Check([]byte(text)) }

type importListingArgs struct {
	YAML codec.Doc `json:"yaml"`
}

type listing struct {
	Title string `json:"title"`
	Cents uint32 `json:"cents"`
}

func (b *backend) importListing(ctx context.Context, args importListingArgs) (listing, error) {
	grant := capability.FromContext(ctx)
	var item listing
	if err := deser.Decode(ctx, grant, args.YAML, &item); err != nil {
		return listing{}, err
	}
	if item.Title == "" || item.Cents == 0 {
		return listing{}, gate.Failf("a listing needs a title and a price in cents")
	}
	stmt, err := addListing.Bind(gate.Principal(ctx), item.Title, item.Cents)
	if err != nil {
		return listing{}, err
	}
	_, err = b.db.Exec(ctx, grant, stmt)
	return item, err
}

var formulas = codec.MustArith("vat")

type calculateArgs struct {
	Formula codec.Expr `json:"formula"`
}

func calculate(ctx context.Context, args calculateArgs) (float64, error) {
	return eval.Eval(ctx, capability.FromContext(ctx), args.Formula, map[string]float64{"vat": 0.2})
}
