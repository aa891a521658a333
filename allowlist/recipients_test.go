package allowlist_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/match"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

var recipients = allowlist.MustRecipients("Ann@mail.example", "@shop.example", "*.corp.example", "bücher.example")

func TestRecipientsAllow(t *testing.T) {
	to := []string{`"Lee, Ann" <ANN@Mail.example>`, " o'b+1@SHOP.example\r\n"}
	cc := []string{"a@hr.corp.example", "ann@mail.example"}
	bcc := []string{"b@BÜCHER.example"}
	addresses, err := recipients.Check(to, cc, bcc)
	require.NoError(t, err)
	assert.Equal(t, []string{"Ann@mail.example", "o'b+1@shop.example"}, addresses.To())
	assert.Equal(t, []string{"a@hr.corp.example"}, addresses.Cc())
	assert.Equal(t, []string{"b@xn--bcher-kva.example"}, addresses.Bcc())

	for _, text := range slices.Concat(to, cc, bcc) {
		assert.Equal(t, match.Yes, access.Read(recipients).Match(text), text)
	}
}

func TestRecipientsRefuse(t *testing.T) {
	tests := []struct {
		name, text, code string
		match            match.Result
	}{
		{"another user", "ben@mail.example", sinksafe.CodeNotListed, match.No},
		{"a listed domain as a suffix", "a@myshop.example", sinksafe.CodeNotListed, match.No},
		{"a listed domain as a prefix", "a@shop.example.spy.example", sinksafe.CodeNotListed, match.No},
		{"an unlisted subdomain", "a@x.shop.example", sinksafe.CodeNotListed, match.No},
		{"the parent of a wildcard", "a@corp.example", sinksafe.CodeNotListed, match.No},
		{"a listed address as a name", `"a@shop.example" <a@spy.example>`, sinksafe.CodeNotListed, match.InDoubt},
		{"a tag on a listed address", "ann+x@mail.example", sinksafe.CodeNotListed, match.InDoubt},
		{"empty", "", sinksafe.CodeInvalidValue, match.InDoubt},
		{"no domain", "a", sinksafe.CodeInvalidValue, match.InDoubt},
		{"a list", "a@shop.example, a@spy.example", sinksafe.CodeInvalidValue, match.InDoubt},
		{"header injection", "a@shop.example\r\nBcc: a@spy.example", sinksafe.CodeInvalidValue, match.InDoubt},
		{"a group", "all: a@shop.example, a@spy.example;", sinksafe.CodeInvalidValue, match.InDoubt},
		{"two domains", "a@spy.example@shop.example", sinksafe.CodeInvalidValue, match.InDoubt},
		{"a quoted address", `"a@spy.example"@shop.example`, sinksafe.CodeInvalidValue, match.InDoubt},
		{"routing by a percent sign", "a%spy.example@shop.example", sinksafe.CodeInvalidValue, match.InDoubt},
		{"routing by a bang", "spy.example!a@shop.example", sinksafe.CodeInvalidValue, match.InDoubt},
		{"a pipe to a program", "|sh@shop.example", sinksafe.CodeInvalidValue, match.InDoubt},
		{"an option of sendmail", "-oQ@shop.example", sinksafe.CodeInvalidValue, match.InDoubt},
		{"an IP address", "a@[127.0.0.1]", sinksafe.CodeInvalidValue, match.InDoubt},
		{"a slash in the domain", "a@spy.example/.corp.example", sinksafe.CodeInvalidValue, match.InDoubt},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			for field := range 3 {
				fields := [3][]string{{"a@shop.example"}}
				fields[field] = append(fields[field], tt.text)
				_, err := recipients.Check(fields[0], fields[1], fields[2])
				assert.NotContains(t, testenv.Refused(t, err, tt.code).Error(), "Ann")
			}
			assert.Equal(t, tt.match, access.Read(recipients).Match(tt.text))
		})
	}
}

func TestTheNumberOfRecipients(t *testing.T) {
	_, err := recipients.Check(nil, nil, nil)
	testenv.Refused(t, err, sinksafe.CodeInvalidValue)
	_, err = recipients.Check(slices.Repeat([]string{"a@shop.example"}, 101), nil, nil)
	testenv.Refused(t, err, sinksafe.CodeTooLarge)
}

func TestBadRecipientEntries(t *testing.T) {
	tests := []struct {
		name    string
		entries []string
	}{
		{"none", nil},
		{"empty", []string{""}},
		{"a bare star", []string{"*"}},
		{"a top-level domain", []string{"*.com"}},
		{"a public suffix", []string{"*.co.uk"}},
		{"a space", []string{"a b@c.example"}},
		{"a URL", []string{"https://a.example"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := allowlist.NewRecipients(tt.entries...)
			assert.Error(t, err)
		})
	}
}
