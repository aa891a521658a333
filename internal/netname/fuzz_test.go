package netname

import (
	"net/mail"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
)

// What is accepted is one plain address in the listed domain, and is accepted again as it is.
func FuzzRecipient(f *testing.F) {
	for _, text := range []string{"Ann <ann@Shop.example>", `"a@spy.example"@shop.example`, "g: a@shop.example;", "a@shop.example (b@spy.example)", "a@ｓhop.example"} {
		f.Add(text)
	}
	recipients := must.Get(NewRecipients([]string{"shop.example"}))
	f.Fuzz(func(t *testing.T, text string) {
		address, err := recipients.Check(text)
		if err != nil {
			return
		}
		require.Equal(t, 1, strings.Count(address, "@"))
		require.True(t, strings.HasSuffix(address, "@shop.example"), "%q", address)
		parsed, err := mail.ParseAddressList(address)
		require.NoError(t, err)
		require.Equal(t, []*mail.Address{{Address: address}}, parsed)
		again, err := recipients.Check(address)
		require.NoError(t, err)
		require.Equal(t, address, again)
	})
}
