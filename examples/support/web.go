package main

import (
	"context"
	"io"
	"net/http"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
)

// checkHelpURL accepts a URL that is absolute, or relative to the help pages.
func (b *backend) checkHelpURL(raw string) (allowlist.URL, error) {
	if absolute, err := b.site.Parse(raw); err == nil {
		raw = absolute.String()
	}
	return b.help.Check(raw)
}

type helpPageArgs struct {
	URL allowlist.URL `json:"url"`
}

func helpPage(ctx context.Context, args helpPageArgs) (string, error) {
	return text(web.Get(ctx, capability.FromContext(ctx), args.URL))
}

type trackParcelArgs struct {
	Parcel string `json:"parcel" validate:"freetext,max=100"`
}

func (b *backend) trackParcel(ctx context.Context, args trackParcelArgs) (string, error) {
	req, err := b.parcels.Bind(args.Parcel)
	if err != nil {
		return "", err
	}
	return text(web.Do(ctx, capability.FromContext(ctx), req))
}

func text(resp *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return "", gate.Failf("%s", resp.Status)
	}
	body, err := io.ReadAll(resp.Body) // the sink caps it
	return string(body), err
}
