package allowlist_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/match"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// The URLs in this file are only checked. Nothing requests them.

var hosts = allowlist.MustHosts(
	"https://a.example",
	"https://*.b.example",
	"https://c.example/docs/",
	"https://c.example/café/s3cret",
	"https://xn--bcher-kva.example",
	"https://MÜNCHEN.example.:443",
	"https://strasse.example",
	"http://10.1.2.3:8080",
	"http://[fd00::1]",
)

// allowedURLs are those that hosts must accept.
var allowedURLs = []struct{ name, raw, canonical string }{
	{"no path", "https://a.example", "https://a.example/"},
	{"case, a final dot and the default port", "HTTPS://A.Example.:443/X?y#z", "https://a.example./X?y#z"},
	{"an @ in the query", "https://a.example?to=x@y.example", "https://a.example/?to=x@y.example"},
	{"punctuation in the path", "https://a.example/@me/a%2Fb|c/100%", "https://a.example/@me/a%2Fb%7Cc/100%25"},
	{"spaces and Unicode", `https://a.example/é f?q=a b&re=\d`, "https://a.example/%C3%A9%20f?q=a%20b&re=%5Cd"},
	{"a deep subdomain", "https://x.y_z.b.example/", "https://x.y_z.b.example/"},
	{"hyphens in a label", "https://r3---sn.b.example/", "https://r3---sn.b.example/"},
	{"the prefix itself", "https://c.example/docs", "https://c.example/docs"},
	{"dots that stay within the prefix", "https://c.example/docs/a/../b..c/?../..", "https://c.example/docs/b..c/?../.."},
	{"an escaped slash below the prefix", "https://c.example/docs/group%2Fproject", "https://c.example/docs/group%2Fproject"},
	{"an escaped prefix", "https://c.example/caf%c3%a9/s3cret/x", "https://c.example/caf%c3%a9/s3cret/x"},
	{"Unicode for listed Punycode", "https://BÜCHER.example", "https://xn--bcher-kva.example/"},
	{"Punycode for listed Unicode", "https://xn--mnchen-3ya.example", "https://xn--mnchen-3ya.example/"},
	{"full-width forms", "https://ａ。example", "https://a.example/"},
	{"an address as one number", "http://167838211:8080", "http://10.1.2.3:8080/"},
	{"an address in hex and octal", "http://0xA.01.0x203:8080", "http://10.1.2.3:8080/"},
	{"a mapped address", "http://[::ffff:10.1.2.3]:8080", "http://[::ffff:a01:203]:8080/"},
	{"another spelling of IPv6", "http://[FD00:0::1]:80", "http://[fd00::1]/"},
}

// refusedURLs are those that hosts must refuse. The match says whether the URL surely leads
// elsewhere, or some client or server could take it to a listed place.
var refusedURLs = []struct {
	name, raw, code string
	match           match.Result
}{
	{"an unlisted subdomain", "https://x.a.example", sinksafe.CodeURLDenied, match.No},
	{"a listed host as a prefix", "https://a.example.d.example", sinksafe.CodeURLDenied, match.No},
	{"a listed host as a suffix", "https://xa.example", sinksafe.CodeURLDenied, match.No},
	{"the parent of a wildcard", "https://b.example", sinksafe.CodeURLDenied, match.No},
	{"a wildcard's parent as a suffix", "https://xb.example", sinksafe.CodeURLDenied, match.No},
	{"a listed host in the fragment", "https://d.example#a.example", sinksafe.CodeURLDenied, match.No},
	{"a Cyrillic homograph", "https://а.example", sinksafe.CodeURLDenied, match.No},
	{"above the prefix", "https://c.example/", sinksafe.CodeURLDenied, match.No},
	{"a longer segment", "https://c.example/docs-old", sinksafe.CodeURLDenied, match.No},
	{"another scheme", "http://a.example", sinksafe.CodeURLDenied, match.InDoubt},
	{"another port", "https://a.example:8443", sinksafe.CodeURLDenied, match.InDoubt},
	{"a sharp s", "https://straße.example", sinksafe.CodeURLDenied, match.InDoubt},
	{"a capital sharp s", "https://STRAẞE.example", sinksafe.CodeURLDenied, match.InDoubt},
	{"an address on another port", "http://10.1.2.3", sinksafe.CodeURLDenied, match.InDoubt},
	{"an octal address", "http://010.1.2.3:8080", sinksafe.CodeURLDenied, match.InDoubt},
	{"a prefix in upper case", "https://c.example/DOCS/", sinksafe.CodeURLDenied, match.InDoubt},
	{"a doubled slash", "https://c.example//docs/", sinksafe.CodeURLDenied, match.InDoubt},
	{"an escaped slash after the prefix", "https://c.example/docs%2Fa", sinksafe.CodeURLDenied, match.InDoubt},
	{"path traversal", "https://c.example/docs/../admin", sinksafe.CodeURLDenied, match.InDoubt},
	{"escaped dots", "https://c.example/docs/%2e%2E/admin", sinksafe.CodeURLDenied, match.InDoubt},
	{"dots and an escaped slash", "https://c.example/docs/..%2fadmin", sinksafe.CodeURLDenied, match.InDoubt},
	{"dots and an escaped backslash", "https://c.example/docs/..%5Cadmin", sinksafe.CodeURLDenied, match.InDoubt},
	{"dots escaped twice", "https://c.example/docs/%252e%252e/admin", sinksafe.CodeURLDenied, match.InDoubt},
	{"dots and a parameter", "https://c.example/docs/..;x/admin", sinksafe.CodeURLDenied, match.InDoubt},
	{"dots and a space", "https://c.example/docs/..%20/admin", sinksafe.CodeURLDenied, match.InDoubt},
	{"a dot escaped five times", "https://c.example/docs/%252525252e./admin", sinksafe.CodeURLDenied, match.InDoubt},
	{"empty", "", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a bare host", "a.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"no scheme", "//a.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"no slashes", "https:a.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"three slashes", "https:///a.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"FTP", "ftp://a.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a file", "file:///etc/hosts", sinksafe.CodeInvalidURL, match.InDoubt},
	{"JavaScript", "javascript://a.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a password", "https://u:hunter2@a.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a listed host as a user name", "https://a.example@d.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"an empty user name", "https://@a.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a backslash before an @", `https://a.example\@d.example`, sinksafe.CodeInvalidURL, match.InDoubt},
	{"a backslash in the host", `https://d.example\.b.example`, sinksafe.CodeInvalidURL, match.InDoubt},
	{"a backslash in the path", `https://c.example/docs/..\admin`, sinksafe.CodeInvalidURL, match.InDoubt},
	{"a leading space", " https://a.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"header injection", "https://a.example/\r\nX: y", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a tab in the host", "https://a.ex\tample", sinksafe.CodeInvalidURL, match.InDoubt},
	{"invalid UTF-8", "https://a.example/\xff", sinksafe.CodeInvalidURL, match.InDoubt},
	{"an escape in the host", "https://%61.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"an empty first label", "https://.b.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"an empty inner label", "https://x..b.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"two final dots", "https://a.example..", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a full-width slash", "https://d.example／.b.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"Punycode for ASCII", "https://xn--a-.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"port zero", "https://a.example:0", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a port that wraps around", "https://a.example:65979", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a signed port", "https://a.example:+443", sinksafe.CodeInvalidURL, match.InDoubt},
	{"two ports", "https://a.example:443:443", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a zone", "http://[fd00::1%25eth0]", sinksafe.CodeInvalidURL, match.InDoubt},
	{"an unclosed bracket", "http://[fd00::1", sinksafe.CodeInvalidURL, match.InDoubt},
	{"IPv4 in brackets", "http://[10.1.2.3]:8080", sinksafe.CodeInvalidURL, match.InDoubt},
	{"IPv6 without brackets", "http://fd00::1", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a byte that wraps around", "http://10.1.2.259:8080", sinksafe.CodeInvalidURL, match.InDoubt},
	{"five numbers", "http://1.10.1.2.3", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a long name", "https://" + strings.Repeat("é", 5000) + ".b.example", sinksafe.CodeInvalidURL, match.InDoubt},
	{"a long URL", "https://a.example/" + strings.Repeat("a", 16<<10), sinksafe.CodeTooLarge, match.InDoubt},
}

func TestHostsAllow(t *testing.T) {
	for _, tt := range allowedURLs {
		t.Run(tt.name, func(t *testing.T) {
			u, err := hosts.Check(tt.raw)
			require.NoError(t, err)
			assert.Equal(t, tt.canonical, u.String())
			assert.True(t, access.Read(u).Listed)

			accepted, err := hosts.Accept(tt.raw)
			require.NoError(t, err)
			assert.Equal(t, tt.canonical, accepted)

			assert.NotEqual(t, match.No, access.Read(hosts).Match(tt.raw))
		})
	}
}

func TestHostsRefuse(t *testing.T) {
	for _, tt := range refusedURLs {
		t.Run(tt.name, func(t *testing.T) {
			u, err := hosts.Check(tt.raw)
			refusal := testenv.Refused(t, err, tt.code)
			assert.NotRegexp(t, "s3cret|hunter2", refusal.Error())
			assert.Zero(t, u)

			accepted, err := hosts.Accept(tt.raw)
			testenv.Refused(t, err, tt.code)
			assert.Empty(t, accepted)

			assert.Equal(t, tt.match, access.Read(hosts).Match(tt.raw))
		})
	}
}

func TestAnyPublicHost(t *testing.T) {
	open := allowlist.MustHosts(allowlist.AnyPublicHost, "http://10.1.2.3")
	allowed := []struct {
		name, raw string
		listed    bool
	}{
		{"a name", "https://a.example/x", false},
		{"a high port", "http://a.example:8080", false},
		{"a public address", "http://8.8.8.8", false},
		{"a public address in NAT64", "http://[64:ff9b::808:808]", false},
		{"a listed private address", "http://10.1.2.3", true},
	}
	for _, tt := range allowed {
		t.Run(tt.name, func(t *testing.T) {
			u, err := open.Check(tt.raw)
			require.NoError(t, err)
			assert.Equal(t, tt.listed, access.Read(u).Listed)
		})
	}

	refused := []struct{ name, hosts, code string }{
		{"localhost", "localhost LOCALHOST. x.localhost", sinksafe.CodeAddressDenied},
		{"local names", "intranet db.internal printer.local", sinksafe.CodeAddressDenied},
		{"spellings of loopback", "0 127.1 2130706433 0x7f000001 0177.0.0.1 １２７。０。０。１ [::1]", sinksafe.CodeAddressDenied},
		{"next to a listed address", "10.1.2.4 10.1.2.3:8080", sinksafe.CodeAddressDenied},
		{"loopback within IPv6", "[::ffff:127.0.0.1] [64:ff9b::7f00:1] [2002:7f00:1::] [2001:0:808:808::80ff:fffe]", sinksafe.CodeAddressDenied},
		{"the port of another service", "a.example:25", sinksafe.CodeURLDenied},
	}
	for _, tt := range refused {
		t.Run(tt.name, func(t *testing.T) {
			for host := range strings.FieldsSeq(tt.hosts) {
				_, err := open.Check("http://" + host)
				testenv.Refused(t, err, tt.code, host)
			}
		})
	}
}

func TestBadOrigins(t *testing.T) {
	tests := []struct{ name, origin string }{
		{"empty", ""},
		{"a bare star", "*"},
		{"no scheme", "a.example"},
		{"a star for the host", "https://*"},
		{"a top-level domain", "https://*.com"},
		{"a public suffix", "https://*.co.uk"},
		{"a star within a label", "https://a*.example"},
		{"subdomains of an address", "https://*.10.1.2.3"},
		{"a star in the path", "https://a.example/docs/*"},
		{"a query", "https://a.example?x=1"},
		{"a fragment", "https://a.example#x"},
		{"a user name", "https://u@a.example"},
		{"another scheme", "ws://a.example"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := allowlist.NewHosts(tt.origin)
			require.Error(t, err)
			assert.Empty(t, sinksafe.Code(err))
		})
	}
	_, err := allowlist.NewHosts()
	require.Error(t, err)
}

// The corpus is only parsed. Nothing in it is requested.
func TestCorpusOfURLsIsReadAsABrowserDoes(t *testing.T) {
	type record struct {
		Input, Protocol, Host, Pathname string
		Failure                         bool
	}
	records := testenv.Corpus[record](t, "url/urltestdata.jsonl")
	accepted, web := 0, 0
	for _, r := range records {
		if r.Protocol == "http:" || r.Protocol == "https:" {
			web++
		}
		parsed, err := netname.ParseURL(r.Input)
		if err != nil {
			continue
		}
		// The most lenient policy for this input is one that lists what it parses to.
		u, err := allowlist.MustHosts(parsed.Origin()).Check(r.Input)
		require.NoError(t, err)
		accepted++
		require.False(t, r.Failure, "a browser refuses %q", r.Input)

		sent, err := url.Parse(u.String())
		require.NoError(t, err)
		assert.Equal(t, r.Protocol+"//"+r.Host, sent.Scheme+"://"+sent.Host, r.Input)
		assert.Equal(t, netname.Unescape(r.Pathname), sent.Path, r.Input)
	}
	testenv.Figure(t, "allowlist.Hosts", "URLs of web-platform-tests", "Of %d cases, a browser reads %d as http or https. %d are accepted, each with the browser's host and path.",
		len(records), web, accepted)
	assert.Greater(t, accepted, 80)
}

func FuzzHosts(f *testing.F) {
	f.Add("https://x.b.example:443/a/../%41?b#c")
	f.Add("https://c.example/docs/a%2fb")
	f.Add("https://[[::1]/docs/..;/%25%2/;%2f../")
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := hosts.Check(raw)
		ambiguous := access.Read(hosts).Match(raw) == match.InDoubt
		if err != nil {
			require.NotEmpty(t, sinksafe.Code(err))
			require.True(t, ambiguous || sinksafe.Code(err) == sinksafe.CodeURLDenied)
			return
		}
		sent, err := url.Parse(u.String())
		require.NoError(t, err)
		require.Equal(t, u.Origin(), sent.Scheme+"://"+sent.Host)
		require.True(t, strings.HasPrefix(u.String(), u.Origin()+sent.RequestURI()), "net/url changed it")
		if again, err := hosts.Check(u.String()); sinksafe.Code(err) != sinksafe.CodeTooLarge {
			require.Equal(t, u, again)
		}
	})
}
