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

var hosts = allowlist.MustHosts("https://a.example", "https://*.b.example", "https://c.example/docs/", "https://c.example/café/s3cret",
	"https://xn--bcher-kva.example", "https://MÜNCHEN.example.:443", "https://strasse.example", "http://10.1.2.3:8080", "http://[fd00::1]")

func TestHostsAllow(t *testing.T) {
	for raw, want := range map[string]string{
		"https://a.example":                       "https://a.example/",
		"HTTPS://A.Example.:443/X?y#z":            "https://a.example./X?y#z",
		"https://a.example?to=x@y.example":        "https://a.example/?to=x@y.example",
		"https://a.example/@me/a%2Fb|c/100%":      "https://a.example/@me/a%2Fb%7Cc/100%25",
		`https://a.example/é f?q=a b&re=\d`:       "https://a.example/%C3%A9%20f?q=a%20b&re=%5Cd",
		"https://x.y_z.b.example/":                "https://x.y_z.b.example/",
		"https://r3---sn.b.example/":              "https://r3---sn.b.example/",
		"https://c.example/docs":                  "https://c.example/docs",
		"https://c.example/docs/a/../b..c/?../..": "https://c.example/docs/b..c/?../..",
		"https://c.example/docs/group%2Fproject":  "https://c.example/docs/group%2Fproject",
		"https://c.example/caf%c3%a9/s3cret/x":    "https://c.example/caf%c3%a9/s3cret/x",
		"https://BÜCHER.example":                  "https://xn--bcher-kva.example/",
		"https://xn--mnchen-3ya.example":          "https://xn--mnchen-3ya.example/",
		"https://ａ。example":                       "https://a.example/",
		"http://167838211:8080":                   "http://10.1.2.3:8080/",
		"http://0xA.01.0x203:8080":                "http://10.1.2.3:8080/",
		"http://[::ffff:10.1.2.3]:8080":           "http://[::ffff:a01:203]:8080/",
		"http://[FD00:0::1]:80":                   "http://[fd00::1]/",
	} {
		u, err := hosts.Check(raw)
		require.NoError(t, err, raw)
		assert.Equal(t, want, u.String())
		assert.True(t, access.Read(u).Listed)
	}
}

func TestHostsRefuse(t *testing.T) {
	for code, urls := range map[string][]string{
		sinksafe.CodeURLDenied: {
			"http://a.example", "https://a.example:8443", "https://x.a.example", "https://a.example.d.example", "https://xa.example",
			"https://b.example", "https://xb.example", "https://d.example#a.example", "https://а.example",
			"https://straße.example", "https://STRAẞE.example", "http://10.1.2.3", "http://010.1.2.3:8080",
			"https://c.example/", "https://c.example/docs-old", "https://c.example/DOCS/", "https://c.example//docs/", "https://c.example/docs%2Fa",
			"https://c.example/docs/../admin", "https://c.example/docs/%2e%2E/admin", "https://c.example/docs/..%2fadmin",
			"https://c.example/docs/..%5Cadmin", "https://c.example/docs/%252e%252e/admin", "https://c.example/docs/..;x/admin",
			"https://c.example/docs/..%20/admin", "https://c.example/docs/%252525252e./admin",
		},
		sinksafe.CodeInvalidURL: {
			"", "a.example", "//a.example", "https:a.example", "https:///a.example", "ftp://a.example", "file:///etc/hosts", "javascript://a.example",
			"https://u:hunter2@a.example", "https://a.example@d.example", "https://@a.example", `https://a.example\@d.example`, `https://d.example\.b.example`,
			`https://c.example/docs/..\admin`, " https://a.example", "https://a.example/\r\nX: y", "https://a.ex\tample", "https://a.example/\xff",
			"https://%61.example", "https://.b.example", "https://x..b.example", "https://a.example..", "https://d.example／.b.example", "https://xn--a-.example",
			"https://a.example:0", "https://a.example:65979", "https://a.example:+443", "https://a.example:443:443",
			"http://[fd00::1%25eth0]", "http://[fd00::1", "http://[10.1.2.3]:8080", "http://fd00::1", "http://10.1.2.259:8080", "http://1.10.1.2.3",
			"https://" + strings.Repeat("é", 5000) + ".b.example",
		},
		sinksafe.CodeTooLarge: {"https://a.example/" + strings.Repeat("a", 16<<10)},
	} {
		for _, raw := range urls {
			u, err := hosts.Check(raw)
			assert.NotRegexp(t, "s3cret|hunter2", testenv.Refused(t, err, code, "%.60s", raw).Error())
			assert.Zero(t, u)
		}
	}
}

func TestAnyPublicHost(t *testing.T) {
	open := allowlist.MustHosts(allowlist.AnyPublicHost, "http://10.1.2.3")
	for raw, listed := range map[string]bool{
		"https://a.example/x": false, "http://a.example:8080": false, "http://8.8.8.8": false, "http://[64:ff9b::808:808]": false, "http://10.1.2.3": true,
	} {
		u, err := open.Check(raw)
		require.NoError(t, err, raw)
		assert.Equal(t, listed, access.Read(u).Listed)
	}
	for host := range strings.FieldsSeq(`localhost LOCALHOST. x.localhost intranet db.internal printer.local 0 127.1 2130706433 0x7f000001 0177.0.0.1 １２７。０。０。１
		10.1.2.4 10.1.2.3:8080 [::1] [::ffff:127.0.0.1] [64:ff9b::7f00:1] [2002:7f00:1::] [2001:0:808:808::80ff:fffe]`) {
		_, err := open.Check("http://" + host)
		testenv.Refused(t, err, sinksafe.CodeAddressDenied, host)
	}
	_, err := open.Check("http://a.example:25")
	testenv.Refused(t, err, sinksafe.CodeURLDenied)
}

func TestBadOrigins(t *testing.T) {
	for _, origin := range []string{
		"", "*", "a.example", "https://*", "https://*.com", "https://*.co.uk", "https://a*.example", "https://*.10.1.2.3",
		"https://a.example/docs/*", "https://a.example?x=1", "https://u@a.example", "ws://a.example",
	} {
		_, err := allowlist.NewHosts(origin)
		require.Error(t, err, origin)
		assert.Empty(t, sinksafe.Code(err))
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
