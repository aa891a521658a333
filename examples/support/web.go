package main

import (
	"context"
	"io"
	"net/http"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
)

type helpPageArgs struct {
	URL string `json:"url" validate:"freetext"` // absolute, or relative to the help pages
}

func (b *backend) helpPage(ctx context.Context, args helpPageArgs) (string, error) {
	if absolute, err := b.site.Parse(args.URL); err == nil {
		args.URL = absolute.String()
	}
	u, err := b.help.Check(args.URL)
	if err != nil {
		return "", err
	}
	resp, err := b.web.Get(ctx, capability.FromContext(ctx), u)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	return text(resp)
}

type trackParcelArgs struct {
	Parcel string `json:"parcel" validate:"freetext,max=100"`
}

func (b *backend) trackParcel(ctx context.Context, args trackParcelArgs) (string, error) {
	req, err := b.parcels.Bind(args.Parcel)
	if err != nil {
		return "", err
	}
	resp, err := b.web.Do(ctx, capability.FromContext(ctx), req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	return text(resp)
}

func text(resp *http.Response) (string, error) {
	if resp.StatusCode != http.StatusOK {
		return "", gate.Failf("%s", resp.Status)
	}
	body, err := io.ReadAll(resp.Body) // the sink caps it
	return string(body), err
}
