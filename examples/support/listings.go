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

type importListingArgs struct {
	YAML string `json:"yaml" validate:"freetext"`
}

type listing struct {
	Title string `json:"title"`
	Cents uint32 `json:"cents"`
}

func (b *backend) importListing(ctx context.Context, args importListingArgs) (listing, error) {
	grant := capability.FromContext(ctx)
	doc, err := listingFormat.Check([]byte(args.YAML))
	if err != nil {
		return listing{}, err
	}
	var item listing
	if err := b.deser.Decode(ctx, grant, doc, &item); err != nil {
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
