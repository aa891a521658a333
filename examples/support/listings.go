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

func (b *backend) importListing(ctx context.Context, args importListingArgs) (l listing, err error) {
	g := capability.FromContext(ctx)
	doc, err := listingFormat.Check([]byte(args.YAML))
	if err != nil {
		return l, err
	}
	if err := b.deser.Decode(ctx, g, doc, &l); err != nil {
		return l, err
	}
	if l.Title == "" || l.Cents == 0 {
		return l, gate.Failf("a listing needs a title and a price in cents")
	}
	stmt, err := addListing.Bind(gate.Principal(ctx), l.Title, l.Cents)
	if err != nil {
		return l, err
	}
	_, err = b.db.Exec(ctx, g, stmt)
	return l, err
}
