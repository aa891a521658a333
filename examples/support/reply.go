package main

import (
	"context"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/param"
)

var (
	answers  = allowlist.MustMarkup(allowlist.WithLinks(allowlist.MustHosts("https://help.shop.example")))
	mailPage = param.MustTemplate("<p>Dear {{.Customer}},</p>{{.Answer}}")

	// A real backend would make one of these for each conversation, from the account.
	mayReceive = allowlist.MustRecipients("alice@example.com", "@shop.example")
)

type replyArgs struct {
	Text string `json:"text" validate:"freetext,max=2000"`
}

// reply gives markdown, for a chat client to render.
func reply(ctx context.Context, args replyArgs) (string, error) {
	filtered, err := answers.Filter(args.Text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = pages.WriteMarkdown(ctx, capability.FromContext(ctx), &out, filtered)
	return out.String(), err
}

type sendMailArgs struct {
	To      []string `json:"to" validate:"freetext"`
	Cc      []string `json:"cc,omitempty" validate:"freetext"`
	Bcc     []string `json:"bcc,omitempty" validate:"freetext"`
	Subject string   `json:"subject" validate:"freetext"`
	Text    string   `json:"text" validate:"freetext,max=2000"`
}

func sendMail(ctx context.Context, args sendMailArgs) (string, error) {
	to, err := mayReceive.Check(args.To, args.Cc, args.Bcc)
	if err != nil {
		return "", err
	}
	answer, err := answers.Render(args.Text)
	if err != nil {
		return "", err
	}
	body, err := mailPage.Bind(map[string]any{"Customer": gate.Principal(ctx), "Answer": answer})
	if err != nil {
		return "", err
	}
	err = mail.Send(ctx, capability.FromContext(ctx), to, args.Subject, body)
	return "sent " + body.String(), err
}
