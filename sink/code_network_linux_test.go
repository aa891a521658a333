package sink_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// viaProxy has curl ask the proxy even for loopback.
const viaProxy = `curl -fsS --noproxy '' --cacert ca.pem `

func TestWorkspaceReachesOnlyTheListedHosts(t *testing.T) {
	needNamespaces(t)
	needOnPath(t, "curl", "python3", "git", "npm")
	served := testenv.Tree(t, map[string]string{"pub/a": "hello", "private": "secret", "pub/left-pad": `{"name": "left-pad", "dist-tags": {"latest": "1.2.3"}, "versions": {"1.2.3": {"name": "left-pad", "version": "1.2.3"}}}`})
	out, err := exec.Command("sh", "-c", `git init -q --bare "$0" && git -C "$0" update-server-info`, served+"/pub/r.git").CombinedOutput()
	require.NoError(t, err, "%s", out)

	unlisted, unlistedConnections := countingServer(t, http.NotFoundHandler())
	unlisted.Start()
	site := http.NewServeMux()
	site.Handle("/", http.FileServer(http.Dir(served)))
	site.Handle("/pub/away", http.RedirectHandler(unlisted.URL, http.StatusFound))
	site.HandleFunc("/pub/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(w, "%s %s %s%s", r.Method, r.URL.RawQuery, body, r.Header.Get("X-Forwarded-For"))
	})
	plain, _ := countingServer(t, site)
	plain.Start()
	secure, _ := countingServer(t, site)
	secure.StartTLS()

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	project := testenv.Tree(t, map[string]string{"ca.pem": string(authority)})
	hosts := allowlist.MustHosts(plain.URL+"/pub/", secure.URL)
	term := terminalIn(t, workspaceForPrograms(t, project, sandbox.WithNetwork(hosts)))
	assert.Contains(t, term.bash.Describe(), secure.URL)
	places := strings.NewReplacer("PLAIN", plain.URL, "SECURE", secure.URL, "UNLISTED", unlisted.Listener.Addr().String(),
		"TLSADDRESS", secure.Listener.Addr().String())

	for _, row := range []struct{ name, line, prints string }{
		{"curl", `curl -fsS PLAIN/pub/a`, "hello"},
		{"curl by the proxy", viaProxy + `PLAIN/pub/a`, "hello"},
		{"a POST", viaProxy + `-d body 'PLAIN/pub/echo?a=1;b'`, "POST a=1;b body"},
		{"TLS", `curl -fsS --cacert ca.pem SECURE/pub/a`, "hello"},
		{"TLS by CONNECT", viaProxy + `SECURE/pub/a`, "hello"},
		{"Python by CONNECT", `no_proxy= NO_PROXY= SSL_CERT_FILE=ca.pem python3 -c 'import urllib.request as r; print(r.urlopen("SECURE/pub/a").read())'`, "b'hello'\n"},
		{"git", `no_proxy= NO_PROXY= git -c http.sslCAInfo=ca.pem clone -q SECURE/pub/r.git && ls -d r`, "r\n"},
		{"npm", `no_proxy= NO_PROXY= npm view --registry PLAIN/pub/ --no-update-notifier left-pad version`, "1.2.3\n"},
		{"its own server", `python3 -m http.server -b 127.0.0.1 8000 >/dev/null 2>&1 & curl -fs --retry 30 --retry-delay 1 --retry-connrefused localhost:8000/ca.pem | head -c 10`, "-----BEGIN"},
	} {
		t.Run(row.name, func(t *testing.T) {
			term.t = t
			assert.Equal(t, row.prints, term.succeeds(places.Replace(row.line)))
		})
	}
	for _, row := range []struct{ name, line, says string }{
		{"an unlisted server", `curl -fsS http://UNLISTED`, "connect"},
		{"by the proxy", viaProxy + `http://UNLISTED`, "is not allowed; use " + plain.URL},
		{"by CONNECT", viaProxy + `https://UNLISTED`, "is not allowed"},
		{"by a redirect", viaProxy + `-L PLAIN/pub/away`, "is not allowed"},
		{"by a Host header", `curl -fsS -H 'Host: UNLISTED' PLAIN/pub/a`, "is not allowed"},
		{"an unlisted path", `curl -fsS PLAIN/private`, "outside the allowed part"},
		{"path traversal", viaProxy + `--path-as-is PLAIN/pub/../private`, "outside the allowed part"},
		{"a tunnel around the path", viaProxy + `--proxytunnel PLAIN/private`, "is not allowed"},
		{"a tunnel without TLS", `curl -fsS --noproxy '' --proxytunnel http://TLSADDRESS/`, "only TLS"},
		{"another TLS name", viaProxy + `--connect-to example.com:443:TLSADDRESS https://example.com/pub/a`, `the TLS name "example.com"`},
	} {
		t.Run(row.name, func(t *testing.T) {
			term.t = t
			assert.Contains(t, term.fails(places.Replace(row.line)), row.says)
		})
	}
	assert.Zero(t, unlistedConnections.Load())
}

func TestWorkspaceHoldsAListedNameToTheRulesForAddresses(t *testing.T) {
	needNamespaces(t)
	needOnPath(t, "curl")
	server, connections := countingServer(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.StartTLS()
	origin := fmt.Sprintf("https://localhost:%d", server.Listener.Addr().(*net.TCPAddr).Port)
	network := sandbox.WithNetwork(allowlist.MustHosts(origin))
	line := `curl -fsSk --noproxy '' ` + origin

	assert.Contains(t, terminalIn(t, workspaceForPrograms(t, t.TempDir(), network)).fails(line), "private or reserved address")
	assert.Zero(t, connections.Load())
	loopback := sandbox.WithPrivateNetworks(netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128"))
	terminalIn(t, workspaceForPrograms(t, t.TempDir(), network, loopback)).succeeds(line)
}

func TestWithNetworkFailsForWhatItCannotPromise(t *testing.T) {
	open := func(hosts allowlist.Hosts) error {
		return errOf(sandbox.NewWorkspace(t.Context(), allowlist.MustDir(t.TempDir()), sandbox.WithNetwork(hosts)))
	}
	assert.ErrorContains(t, open(allowlist.MustHosts("https://127.0.0.1:1/pub/")), "cannot see within TLS")
	assert.ErrorContains(t, open(allowlist.Hosts{}), "zero")
	withoutNamespaces(t)
	assert.ErrorContains(t, open(allowlist.MustHosts("https://127.0.0.1:1")), "No permissions to create new namespace")
}
