package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3/driver"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/builtin"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
)

const customers = "CREATE TABLE customers (name text, email text); INSERT INTO customers VALUES ('Ann', 'ann@shop.example')"

func TestOwnFileToolsReachNothingOfTheGateways(t *testing.T) {
	s := newSite(t, shop+"  - {name: here, files: .}\n  - {name: db, sqlite: {file: shop.db, tables: \"*\"}}\naudit: logs/a[1].jsonl\n"+allowAll).pinned()
	s.put("notes.txt", "version one")
	s.put("shop.db", "")
	s.put(".cursor/mcp.json", "{}")
	s.put("other/gateway.yaml", "another's")
	require.NoError(t, os.Symlink("gateway.yaml", s.path("symlink")))
	require.NoError(t, os.Link(s.path("gateway.lock"), s.path("hardlink")))
	c := s.serve()

	assert.Equal(t, "version one", c.call("here__read_file", `{"path":"notes.txt"}`))
	assert.Equal(t, "another's", c.call("here__read_file", `{"path":"other/gateway.yaml"}`))
	for _, path := range []string{"gateway.yaml", "GATEWAY.yaml", s.path("gateway.yaml"), "gateway.lock", "gateway.state/approvals/x.sock", "logs/a[1].jsonl", "shop.db", "shop.db-wal", ".cursor/mcp.json", "symlink", "hardlink"} {
		assert.Contains(t, c.call("here__read_file", fmt.Sprintf(`{"path":%q}`, path)), "refused", path)
		assert.Contains(t, c.call("here__write_file", fmt.Sprintf(`{"path":%q,"content":"x"}`, path)), "refused", path)
	}
	assert.Equal(t, "notes.txt:1:version one\n", c.call("here__grep", `{"pattern":"version"}`))
}

func TestAnUpstreamIsNotGivenThePathOfAGatewaysFile(t *testing.T) {
	s := newSite(t, "version: 1\nservers: [{name: shop, command: [UPSTREAM, shop, .]}]\n"+allowAll).pinned()
	c := s.serve()
	for _, path := range []string{"gateway.yaml", s.path("x/../gateway.lock"), "file://" + s.path("gateway.yaml"), "./gateway.state/audit.jsonl"} {
		assert.Contains(t, c.call("shop__echo", withText(path)), "the gateway's own", path)
	}
	for _, text := range []string{"other/gateway.yaml", "What is in gateway.yaml?", s.dir} {
		assert.Equal(t, text, c.call("shop__echo", withText(text)))
	}
	assert.Contains(t, s.log.String(), "holds the gateway's file")
}

func TestFetchReachesOnlyListedHosts(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "opening hours") }))
	defer page.Close()
	c := newSite(t, fmt.Sprintf("version: 1\nservers: [{name: web, fetch: [%q]}]\n", page.URL+"/docs/")+allowAll).serve()
	assert.Contains(t, c.call("web__fetch_url", fmt.Sprintf(`{"url":%q}`, page.URL+"/docs/a")), "opening hours")
	assert.Contains(t, c.call("web__fetch_url", fmt.Sprintf(`{"url":%q}`, page.URL+"/admin")), "refused")
}

func TestAWorkspaceLastsThroughAReloadAndLacksTheGatewaysFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a workspace needs Linux")
	}
	const file = "version: 1\nservers: [{name: ws, workspace: .}]\n" + allowAll
	s := newSite(t, file)
	s.put("notes.txt", "")
	c := s.serve()
	require.Eventually(t, func() bool { return c.call("ws__run_shell", `{"command":"true"}`) == "exit code 0" }, patience, tick)
	listed := c.call("ws__run_shell", `{"command":"echo made > new.txt; ls"}`)
	assert.Contains(t, listed, "notes.txt")
	assert.NotContains(t, listed, "gateway")

	database := fmt.Sprintf(", {name: db, sqlite: {file: %q, tables: [a]}}]", t.TempDir()+"/a.db")
	s.reload(strings.Replace(file, "]", database, 1))
	assert.Equal(t, "made\n", c.call("ws__read_file", `{"path":"new.txt"}`))
	assert.NoFileExists(t, s.path("new.txt"))
}

func checkQueries(t *testing.T, s *site) {
	c := s.serve()
	require.Eventually(t, func() bool { return !isRefusal(c.call("db__describe_tables", `{}`)) }, patience, tick)
	assert.Contains(t, c.call("db__run_query", `{"query":"SELECT name FROM customers"}`), `["Ann"]`)
	assert.True(t, isRefusal(c.call("db__run_query", `{"query":"SELECT email FROM customers"}`)))
	assert.True(t, isRefusal(c.call("db__run_query", `{"query":"DELETE FROM customers"}`)))
}

func isRefusal(reply string) bool { return strings.HasPrefix(reply, "refused: ") }

func databaseFile(dialect, source string) string {
	return fmt.Sprintf("version: 1\nservers: [{name: db, %s: {%s, tables: [customers], hidden: [customers.email]}}]\n", dialect, source) + allowAll
}

func TestQueriesOnSQLiteWorkOnceItsFileIsThere(t *testing.T) {
	s := newSite(t, databaseFile("sqlite", `file: "a #1?.db"`))
	s.expect(5, "check")
	early := s.serve()
	assert.Contains(t, early.call("db__run_query", `{"query":"SELECT 1"}`), "not available")

	db := must.Get(driver.Open(s.path("made.db")))
	must.Get(db.Exec(customers))
	require.NoError(t, db.Close())
	require.NoError(t, os.Rename(s.path("made.db"), s.path("a #1?.db")))
	checkQueries(t, s)
	s.expect(0, "check")
	require.Eventually(t, func() bool { return !isRefusal(early.call("db__run_query", `{"query":"SELECT 1"}`)) }, patience, tick)
}

func TestQueriesOnPostgresWorkOrTheBuildSaysWhyNot(t *testing.T) {
	s := newSite(t, databaseFile("postgres", "env: DATABASE"))
	if !builtin.HasPostgres() {
		assert.Contains(t, s.expect(2, "check"), "line 2: this sinksafe was built without cgo")
		assert.Contains(t, s.expect(0, "--version"), "no Postgres")
		return
	}
	config := pgtest.New(t, customers).Config
	s.env = []string{fmt.Sprintf("DATABASE=host=%s port=%d user=%s password='%s' dbname=%s", config.Host, config.Port, config.User, config.Password, config.Database)}
	checkQueries(t, s)
}

func TestQueriesOnMySQL(t *testing.T) {
	test := func(t *testing.T, server *mysqltest.Server) {
		source := server.New(t, customers).Config.FormatDSN()
		checkQueries(t, newSite(t, databaseFile("mysql", "env: DATABASE"), "DATABASE="+source))
	}
	mysqltest.Each(t, test)
}
