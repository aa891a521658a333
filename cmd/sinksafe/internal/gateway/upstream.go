package gateway

import (
	"errors"
	"log/slog"
	"maps"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/schema"
)

// NewUpstream returns a server of the file as an upstream that has not been started.
func NewUpstream(server settings.Server, logger *slog.Logger) (*mcpgate.Upstream, error) {
	logger = hiding(logger, server.Hidden)
	opts := []mcpgate.UpstreamOption{mcpgate.WithLogger(logger)}
	if server.Timeout > 0 {
		opts = append(opts, mcpgate.WithTimeout(server.Timeout))
	}
	if server.TakesQuotedValues {
		opts = append(opts, mcpgate.WithSchemaOptions(schema.WithQuotedValues()))
	}
	dial := func() (mcp.Transport, error) {
		switch {
		case server.Unset != nil:
			return nil, server.Unset
		case server.Program != nil:
			return programTransport{server.Program, server.Hidden, logger.With("upstream", server.Name)}, nil
		}
		return &mcp.StreamableClientTransport{Endpoint: server.Endpoint.URL, HTTPClient: clientFor(server.Endpoint)}, nil
	}
	return mcpgate.NewUpstream(server.Name, dial, opts...)
}

// pool keeps a connection for each of many calls at once, where the default keeps two.
var pool = func() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns = 1024
	transport.MaxIdleConnsPerHost = 256
	return transport
}()

func clientFor(endpoint *settings.Endpoint) *http.Client {
	return &http.Client{Transport: withHeaders(endpoint.Headers), CheckRedirect: stayOnOrigin}
}

// withHeaders adds itself to each request.
type withHeaders http.Header

func (h withHeaders) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	maps.Copy(req.Header, h)
	return pool.RoundTrip(req)
}

// stayOnOrigin keeps an upstream's headers, and the model's arguments, from going anywhere else.
func stayOnOrigin(req *http.Request, earlier []*http.Request) error {
	const maxRedirects = 5
	first := earlier[0].URL
	if req.URL.Scheme != first.Scheme || req.URL.Host != first.Host {
		return errors.New("it redirects to another origin")
	}
	if len(earlier) > maxRedirects {
		return errors.New("it redirects too often")
	}
	return nil
}
