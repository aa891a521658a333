package destination

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A URL counts as inside a domain only if net/url finds its host there too.
func FuzzIsOutside(f *testing.F) {
	for _, rest := range []string{"shop.example/a", "a.Shop.example:8/?@b", `shop.example\@spy.example`, "shop.example.spy.example", "shop.example#@spy.example"} {
		f.Add(rest)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		written := "https://" + rest
		parsed, err := url.Parse(written)
		if (Destination{Path: "url", Value: written}).IsOutside([]string{"shop.example"}) || err != nil {
			return
		}
		require.Regexp(t, `(\A|\.)shop\.example\.?\z`, strings.ToLower(parsed.Hostname()))
	})
}
