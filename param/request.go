package param

import (
	"net/http"

	"github.com/sinksafe/sinksafe/allowlist"
)

// A Request is the proof that an [Endpoint] bound some values. It guarantees the endpoint's
// method, origin and headers, and that no value has added a path segment, a query parameter or
// a dot segment.
//
// It does not promise that the user may have what a value names, such as another's order.
type Request struct {
	by   *endpointRules
	url  allowlist.URL
	body string
}

// Policy returns the policy that made r.
func (r Request) Policy() Endpoint { return Endpoint{r.by} }

// Method returns the endpoint's method.
func (r Request) Method() string {
	if r.by == nil {
		return ""
	}
	return r.by.method
}

// URL returns the URL with its slots filled.
func (r Request) URL() allowlist.URL { return r.url }

// Header returns a copy of the headers to send.
func (r Request) Header() http.Header {
	if r.by == nil {
		return nil
	}
	header := r.by.header.Clone()
	if r.body != "" && header.Get("Content-Type") == "" {
		header.Set("Content-Type", "application/json")
	}
	return header
}

// Body returns the JSON body, or "" if there is none.
func (r Request) Body() string { return r.body }
