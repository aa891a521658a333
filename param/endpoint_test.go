package param_test

import (
	"math"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
)

var order = param.MustEndpoint("GET", "https://api.example/orders/{}/items?q={}&v=1")

func TestEndpointEscapes(t *testing.T) {
	req, err := order.Bind("a b?#;:é..%", "x&v=2/../+")
	require.NoError(t, err)
	assert.Equal(t, "https://api.example/orders/a%20b%3F%23%3B%3A%C3%A9..%25/items?q=x%26v%3D2%2F..%2F%2B&v=1", req.URL().String())
}

func TestEndpointRefusals(t *testing.T) {
	segments := []struct{ name, id string }{
		{"a slash", "123/admin"},
		{"a backslash", `123\admin`},
		{"an escaped slash", "123%2Fadmin"},
		{"two dots", ".."},
		{"one dot", "."},
		{"escaped dots", "%2e%2e"},
		{"dots and a parameter", "..;"},
		{"empty", ""},
		{"a space", " "},
		{"a NUL", "a\x00"},
	}
	for _, tt := range segments {
		t.Run(tt.name, func(t *testing.T) {
			testenv.Refused(t, errOf(order.Bind(tt.id, "")), sinksafe.CodeInvalidValue)
		})
	}
	testenv.Refused(t, errOf(order.Bind("1")), sinksafe.CodeInvalidValue)
	testenv.Refused(t, errOf(order.Bind("1", strings.Repeat("é", 3000))), sinksafe.CodeTooLarge)
	testenv.Refused(t, errOf(param.MustEndpoint("GET", "https://api.example/a/{}.{}").Bind(".", ";")), sinksafe.CodeInvalidValue)
	testenv.Refused(t, errOf(param.Endpoint{}.Bind()), sinksafe.CodeNoProof)
}

func TestEndpointValuesStayData(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[./%2eEfF?#&=;+ a]{0,6}`))
	rapid.Check(t, func(t *rapid.T) {
		id, q := text.Draw(t, "id"), text.Draw(t, "q")
		req, err := order.Bind(id, q)
		if err != nil {
			testenv.Refused(t, err, sinksafe.CodeInvalidValue)
			return
		}
		u, err := url.Parse(req.URL().String())
		require.NoError(t, err)
		require.Equal(t, []string{"", "orders", id, "items"}, strings.Split(u.Path, "/"))
		require.Equal(t, url.Values{"q": {q}, "v": {"1"}}, u.Query())
	})
}

func TestEndpointBodyAndHeaders(t *testing.T) {
	e := param.MustEndpoint("POST", "/refunds/{}.json", param.WithBaseURL("https://api.example/v2/"), param.WithHeader("X-Api-Key", "k"))
	req, err := e.BindJSON(struct{ Note string }{`","admin":true`}, "7")
	require.NoError(t, err)
	req.Header().Set("X-Api-Key", "changed")
	assert.Equal(t, "POST https://api.example/v2/refunds/7.json", req.Method()+" "+req.URL().String())
	assert.Equal(t, http.Header{"X-Api-Key": {"k"}, "Content-Type": {"application/json"}}, req.Header())
	assert.JSONEq(t, `{"Note":"\",\"admin\":true"}`, req.Body())

	testenv.Refused(t, errOf(e.BindJSON(math.NaN(), "7")), sinksafe.CodeInvalidValue)
	testenv.Refused(t, errOf(e.BindJSON(strings.Repeat("a", 1<<20), "7")), sinksafe.CodeTooLarge)
	require.ErrorContains(t, errOf(order.BindJSON(1, "1", "")), "has no body")
}

func TestBadEndpoints(t *testing.T) {
	tests := []struct {
		name  string
		err   error
		cause string
	}{
		{"a method in lower case", errOf(param.NewEndpoint("get", "https://a.example")), "the method must"},
		{"a tunnel", errOf(param.NewEndpoint("CONNECT", "https://a.example")), "the method must"},
		{"a relative URL", errOf(param.NewEndpoint("GET", "/x")), "must start with https"},
		{"a slot for the scheme", errOf(param.NewEndpoint("GET", "{}://a.example")), "must start with https"},
		{"a slot for a subdomain", errOf(param.NewEndpoint("GET", "https://{}.a.example")), "no valid host"},
		{"a slot after the host", errOf(param.NewEndpoint("GET", "https://a.example{}")), "no valid host"},
		{"a slot for the port", errOf(param.NewEndpoint("GET", "https://a.example:{}/")), "has a port"},
		{"a named slot", errOf(param.NewEndpoint("GET", "https://a.example/{id}")), "a brace"},
		{"a slot for a parameter's name", errOf(param.NewEndpoint("GET", "https://a.example/?{}=1")), "not in a name"},
		{"a fragment", errOf(param.NewEndpoint("GET", "https://a.example/#{}")), "a fragment"},
		{"a slot that starts an escape", errOf(param.NewEndpoint("GET", "https://a.example/%{}")), "inside an escape"},
		{"a slot that ends an escape", errOf(param.NewEndpoint("GET", "https://a.example/%2{}")), "inside an escape"},
		{"a dot segment", errOf(param.NewEndpoint("GET", "https://a.example/{}/../b")), "a dot segment"},
		{"no slash after the base", errOf(param.NewEndpoint("GET", "x", param.WithBaseURL("https://a.example"))), "must start with /"},
		{"a query in the base", errOf(param.NewEndpoint("GET", "/", param.WithBaseURL("https://a.example?s3cret"))), "has a query"},
		{"a slot in the base", errOf(param.NewEndpoint("GET", "/", param.WithBaseURL("https://a.example/{}"))), "has a brace"},
		{"header injection", errOf(param.NewEndpoint("GET", "https://a.example", param.WithHeader("X-Key", "s3cret\r\nB: c"))), "control character"},
		{"the Host header", errOf(param.NewEndpoint("GET", "https://a.example", param.WithHeader("host", "s3cret"))), "Host header"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.ErrorContains(t, tt.err, tt.cause)
			assert.NotContains(t, tt.err.Error(), "s3cret")
		})
	}
}
