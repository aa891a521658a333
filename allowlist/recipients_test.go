package allowlist_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestRecipients(t *testing.T) {
	r := allowlist.MustRecipients("Ann@mail.example", "@shop.example", "*.corp.example", "bücher.example")
	a, err := r.Check([]string{`"Lee, Ann" <ANN@Mail.example>`, " o'b+1@SHOP.example\r\n"}, []string{"a@hr.corp.example", "ann@mail.example"}, []string{"b@BÜCHER.example"})
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"Ann@mail.example", "o'b+1@shop.example"}, {"a@hr.corp.example"}, {"b@xn--bcher-kva.example"}}, [][]string{a.To(), a.Cc(), a.Bcc()})

	for code, addresses := range map[string][]string{
		sinksafe.CodeNotListed: {"ben@mail.example", "a@myshop.example", "a@x.shop.example", "a@shop.example.spy.example", "a@corp.example", `"a@shop.example" <a@spy.example>`},
		sinksafe.CodeInvalidValue: {
			"", "a", "a@shop.example, a@spy.example", "a@shop.example\r\nBcc: a@spy.example", "all: a@shop.example, a@spy.example;", "a@spy.example@shop.example",
			`"a@spy.example"@shop.example`, "a%spy.example@shop.example", "spy.example!a@shop.example", "|sh@shop.example", "-oQ@shop.example", "a@[127.0.0.1]", "a@spy.example/.corp.example",
		},
	} {
		for _, address := range addresses {
			for place := range 3 {
				lists := [3][]string{{"a@shop.example"}}
				lists[place] = append(lists[place], address)
				_, err := r.Check(lists[0], lists[1], lists[2])
				assert.NotContains(t, testenv.Refused(t, err, code, address).Error(), "Ann")
			}
		}
	}
	_, err = r.Check(nil, nil, nil)
	testenv.Refused(t, err, sinksafe.CodeInvalidValue)
	_, err = r.Check(slices.Repeat([]string{"a@shop.example"}, 101), nil, nil)
	testenv.Refused(t, err, sinksafe.CodeTooLarge)
	for _, entries := range [][]string{nil, {""}, {"*"}, {"*.com"}, {"*.co.uk"}, {"a b@c.example"}, {"https://a.example"}} {
		_, err := allowlist.NewRecipients(entries...)
		assert.Error(t, err, entries)
	}
}
