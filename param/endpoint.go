package param

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxBodyBytes = 1 << 20

// An Endpoint is the policy for one HTTP call with a fixed method, URL and headers.
type Endpoint struct{ r *endpointRules }

type endpointRules struct {
	method, pattern string
	base            string
	header          http.Header
	hosts           allowlist.Hosts // just its own origin
	pieces          []string        // the URL around the slots
	pathSlots       int             // the rest are in the query
}

// An EndpointOption adds to an [Endpoint] what is known only at run time.
type EndpointOption struct{ apply func(*endpointRules) error }

// WithBaseURL puts base, such as "https://api.example.com/v2" from the program's
// settings, in front of an endpoint's URL, which then starts with a slash.
func WithBaseURL(base string) EndpointOption {
	return EndpointOption{func(r *endpointRules) error {
		if strings.ContainsAny(base, "?#{}") || !strings.HasPrefix(r.pattern, "/") {
			return errors.New("a base URL has no query, fragment or slot, and what follows it starts with /")
		}
		r.base = strings.TrimSuffix(base, "/")
		return nil
	}}
}

// WithHeader sends a header with every request. Its value is never logged or
// put in an error, so it can be a credential.
func WithHeader(name constant, value string) EndpointOption {
	return EndpointOption{func(r *endpointRules) error {
		if !httpguts.ValidHeaderFieldName(string(name)) || !httpguts.ValidHeaderFieldValue(value) || strings.EqualFold(string(name), "Host") {
			return fmt.Errorf("the header %q cannot be set, or not to that value", name)
		}
		r.header.Add(string(name), value)
		return nil
	}}
}

var methods = []string{
	http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
}

var slotInEscape = regexp.MustCompile(`%.?\{\}`)

// NewEndpoint returns the policy for a call such as
//
//	param.NewEndpoint("GET", "https://api.example.com/orders/{}?lang={}")
//
// Each {} is a slot within a path segment or a query value. The scheme, host,
// port and query names cannot have one.
func NewEndpoint(method, url constant, opts ...EndpointOption) (Endpoint, error) {
	r := &endpointRules{method: string(method), pattern: string(url), header: http.Header{}}
	if err := r.parse(opts); err != nil { // not wrapped: the fault is the program's, so it is no Rejection
		return Endpoint{}, fmt.Errorf("param: endpoint %s %q: %s", method, url, err.Error())
	}
	return Endpoint{r}, nil
}

// MustEndpoint is like [NewEndpoint] but panics on error.
func MustEndpoint(method, url constant, opts ...EndpointOption) Endpoint {
	return must.Get(NewEndpoint(method, url, opts...))
}

func (r *endpointRules) parse(opts []EndpointOption) error {
	for _, opt := range opts {
		if err := opt.apply(r); err != nil {
			return err
		}
	}
	full := r.base + r.pattern
	u, err := netname.ParseURL(full) // a slot in the host or the port does not parse
	path, query, _ := strings.Cut(full, "?")
	switch {
	case err != nil:
		return err
	case !slices.Contains(methods, r.method):
		return fmt.Errorf("the method must be one of %s", strings.Join(methods, ", "))
	case strings.ContainsAny(strings.ReplaceAll(full, slot, ""), "{}#"):
		return errors.New("it has a fragment, or a brace that is not part of a {} slot")
	case netname.MayTraverse(path), slotInEscape.MatchString(full):
		return errors.New("it has a dot segment, or a slot inside an escape")
	}
	for pair := range strings.SplitSeq(query, "&") {
		if name, _, _ := strings.Cut(pair, "="); strings.Contains(name, slot) {
			return errors.New("a slot in the query must be in a value, not in a name")
		}
	}
	r.pieces, r.pathSlots = strings.Split(full, slot), strings.Count(path, slot)
	r.hosts, err = allowlist.NewHosts(u.Origin())
	return err
}

// Bind takes one value for each slot, and escapes it. Many servers decode a path
// before they route it, so a value in the path is refused if it is empty, has a
// slash or a backslash, or makes a dot segment. The URL is limited to 16 KiB.
func (e Endpoint) Bind(values ...string) (Request, error) {
	if e.r == nil {
		return Request{}, refuse.Zero()
	}
	if want := len(e.r.pieces) - 1; len(values) != want {
		return Request{}, wrongCount(len(values), want)
	}
	var b strings.Builder
	b.WriteString(e.r.pieces[0])
	for i, value := range values {
		if len(value) > netname.MaxURLBytes {
			return Request{}, inSlot(i, refuse.TooLarge("the text", netname.MaxURLBytes))
		}
		if err := checkText(i, value); err != nil {
			return Request{}, err
		}
		if i < e.r.pathSlots && (strings.TrimSpace(value) == "" || strings.ContainsAny(netname.Unescape(value), `/\`)) {
			return Request{}, invalid(i, "must be one path segment: not empty, and with no slash")
		}
		// QueryEscape leaves only unreserved characters; PathEscape keeps : and @.
		b.WriteString(strings.ReplaceAll(url.QueryEscape(value), "+", "%20"))
		b.WriteString(e.r.pieces[i+1])
	}
	if path, _, _ := strings.Cut(b.String(), "?"); netname.MayTraverse(path) {
		return Request{}, refuse.New(sinksafe.CodeInvalidValue, "a value in the path must not be . or .., in any spelling")
	}
	u, err := e.r.hosts.Check(b.String())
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
	switch {
	case err != nil:
		r := refuse.New(sinksafe.CodeInvalidValue, "the body cannot be written as JSON")
		r.Detail = err.Error()
		return Request{}, r
	case len(encoded) > maxBodyBytes:
		return Request{}, refuse.TooLarge("the body", maxBodyBytes)
	}
	req.body = string(encoded)
	return req, nil
}
