package param

import (
	"net/http"

	"github.com/sinksafe/sinksafe/allowlist"
)

// A Request is the proof that an [Endpoint] bound some values.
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
