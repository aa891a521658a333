package main

import (
	"context"
	"strings"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/param"
)

var replyPage = param.MustTemplate("<p>Dear {{.Customer}},</p><p>{{.Text}}</p>")

type replyArgs struct {
	Text string `json:"text" validate:"freetext,max=2000"`
}

func (b *backend) reply(ctx context.Context, args replyArgs) (string, error) {
	page, err := replyPage.Bind(map[string]string{"Customer": customer(ctx), "Text": args.Text})
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = b.pages.Render(ctx, capability.FromContext(ctx), &out, page)
	return out.String(), err
}
