package param

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxBodyBytes = 1 << 20

// An Endpoint is the policy for one HTTP call with a fixed method, URL and headers.
type Endpoint struct{ r *endpointRules }

type endpointRules struct {
	method string
	header http.Header
	url    urlPattern
	hosts  allowlist.Hosts // only the URL's own origin
}

// An EndpointOption adds to an [Endpoint] what is known only at run time.
type EndpointOption struct{ apply func(*endpointSettings) error }

type endpointSettings struct {
	hasBaseURL bool
	baseURL    string // with no final slash
	header     http.Header
}

// WithBaseURL puts base, such as "https://api.example.com/v2" from the program's
// settings, in front of an endpoint's URL, which then starts with a slash.
func WithBaseURL(base string) EndpointOption {
	return EndpointOption{func(s *endpointSettings) error {
		switch {
		case strings.Contains(base, "?"):
			return errors.New("the base URL has a query")
		case strings.Contains(base, "#"):
			return errors.New("the base URL has a fragment")
		case strings.ContainsAny(base, "{}"):
			return errors.New("the base URL has a brace; it cannot hold a slot")
		}
		s.hasBaseURL = true
		s.baseURL = strings.TrimSuffix(base, "/")
		return nil
	}}
}

// WithHeader sends a header with every request. Its value is never logged or
// put in an error, so it can be a credential.
func WithHeader(name constant, value string) EndpointOption {
	return EndpointOption{func(s *endpointSettings) error {
		switch {
		case !httpguts.ValidHeaderFieldName(string(name)):
			return fmt.Errorf("%q is not the name of a header", name)
		case strings.EqualFold(string(name), "Host"):
			return errors.New("the Host header cannot be set")
		case !httpguts.ValidHeaderFieldValue(value):
			return fmt.Errorf("the value of the header %q has a control character", name)
		}
		s.header.Add(string(name), value)
		return nil
	}}
}

var methods = []string{
	http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
}

// NewEndpoint returns the policy for a call such as
//
//	param.NewEndpoint("GET", "https://api.example.com/orders/{}?lang={}")
//
// Each {} is a slot within a path segment or a query value. The scheme, host,
// port and query names cannot have one.
func NewEndpoint(method, url constant, opts ...EndpointOption) (Endpoint, error) {
	rules, err := newEndpointRules(string(method), string(url), opts)
	if err != nil {
		// Not wrapped: the fault is the program's, so it must not pass for a Rejection.
		return Endpoint{}, fmt.Errorf("param: endpoint %s %q: %s", method, url, err.Error())
	}
	return Endpoint{rules}, nil
}

// MustEndpoint is like [NewEndpoint] but panics on error.
func MustEndpoint(method, url constant, opts ...EndpointOption) Endpoint {
	return must.Get(NewEndpoint(method, url, opts...))
}

func newEndpointRules(method, url string, opts []EndpointOption) (*endpointRules, error) {
	settings := endpointSettings{header: http.Header{}}
	for _, opt := range opts {
		if err := opt.apply(&settings); err != nil {
			return nil, err
		}
	}
	if settings.hasBaseURL && !strings.HasPrefix(url, "/") {
		return nil, errors.New("what follows a base URL must start with /")
	}
	pattern, err := parseURLPattern(settings.baseURL + url)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(methods, method) {
		return nil, fmt.Errorf("the method must be one of %s", strings.Join(methods, ", "))
	}
	hosts, err := allowlist.NewHosts(pattern.origin)
	if err != nil {
		return nil, err
	}
	return &endpointRules{method: method, header: settings.header, url: pattern, hosts: hosts}, nil
}

// Bind takes one value for each slot, and escapes it. Many servers decode a path
// before they route it, so a value in the path is refused if it is empty, has a
// slash or a backslash, or makes a dot segment. The URL is limited to 16 KiB.
func (e Endpoint) Bind(values ...string) (Request, error) {
	if e.r == nil {
		return Request{}, refuse.Zero()
	}
	filled, err := e.r.url.fill(values)
	if err != nil {
		return Request{}, err
	}
	u, err := e.r.hosts.Check(filled)
	if err != nil {
		return Request{}, err
	}
	return Request{by: e.r, url: u}, nil
}

// BindJSON is like [Endpoint.Bind], and adds a body of at most 1 MiB: body as
// package encoding/json encodes it. Pass a struct, so that the keys are fixed.
func (e Endpoint) BindJSON(body any, values ...string) (Request, error) {
	req, err := e.Bind(values...)
	if err != nil {
		return Request{}, err
	}
	if e.r.method == http.MethodGet || e.r.method == http.MethodHead {
		return Request{}, fmt.Errorf("param: a %s request has no body", e.r.method)
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		refusal := refuse.New(sinksafe.CodeInvalidValue, "the body cannot be written as JSON")
		refusal.Detail = err.Error()
		return Request{}, refusal
	}
	if len(encoded) > maxBodyBytes {
		return Request{}, refuse.TooLarge("the body", maxBodyBytes)
	}
	req.body = string(encoded)
	return req, nil
}
