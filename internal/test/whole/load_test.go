package whole

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/ncruces/go-sqlite3/driver"
	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/screen"
	"github.com/sinksafe/sinksafe/sink"
)

type text struct {
	Text string `json:"input" validate:"freetext"`
}

// A backend has a tool for each of several sinks. Every answer names whose data it is.
type backend struct {
	tools   []gate.Tool
	permits func(user string) []capability.Permit
	pages   *sink.Template
	markup  allowlist.Markup
	site    string
	paid    atomic.Int64
}

func newBackend(t *testing.T, users int) *backend {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Query().Get("user")) }))
	t.Cleanup(server.Close)
	pool := must.Get(sql.Open("sqlite3", "file:"+t.TempDir()+"/shop.db"))
	t.Cleanup(func() { _ = pool.Close() })
	pool.SetMaxOpenConns(4)
	must.Get(pool.Exec(fmt.Sprintf(`
		CREATE TABLE orders AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT 'user' || i AS customer FROM n;
		CREATE INDEX by_customer ON orders (customer);
		CREATE VIEW mine AS SELECT * FROM orders WHERE customer = current_tenant() LIMIT -1 OFFSET 0`, users)))
	notes := map[string]string{}
	for i := range users {
		notes[fmt.Sprint("user", i)] = fmt.Sprint("user", i)
	}

	b := &backend{pages: sink.NewTemplate(), markup: allowlist.MustMarkup(), site: server.URL}
	patient := sink.WithTimeout(10 * time.Minute) // the race detector is slow
	dir, files := allowlist.MustDir(testenv.Tree(t, notes)), sink.NewFiles(patient)
	hosts, web := allowlist.MustHosts(server.URL), sink.NewHTTP(patient)
	t.Cleanup(web.CloseIdleConnections)
	tables := allowlist.MustTables(sqlite.Dialect(), []allowlist.Table{{Name: "mine", Columns: []string{"customer"}}}, allowlist.WithTenant("current_tenant"))
	db := sink.NewSQL(pool, patient)

	tool := func(name string, f func(ctx context.Context, g capability.Grant, text string) ([]byte, error)) {
		b.tools = append(b.tools, gate.Of(sink.NewTool(name, schema.MustFor[text](), func(ctx context.Context, args text) (string, error) {
			answer, err := f(ctx, capability.FromContext(ctx), args.Text)
			return string(answer), err
		}, patient), ""))
	}
	tool("read", func(ctx context.Context, g capability.Grant, name string) ([]byte, error) {
		return files.ReadFile(ctx, g, must.Get(dir.Check(name)))
	})
	tool("fetch", func(ctx context.Context, g capability.Grant, address string) ([]byte, error) {
		resp, err := web.Get(ctx, g, must.Get(hosts.Check(address)))
		if err != nil {
			return nil, err
		}
		defer resp.Body.Close()
		return io.ReadAll(resp.Body)
	})
	tool("query", func(ctx context.Context, g capability.Grant, query string) ([]byte, error) {
		result, err := db.Select(ctx, g, must.Get(tables.Check(query)))
		return bytes.Trim(fmt.Append(nil, result.Rows), "[]"), err
	})
	tool("pay", func(ctx context.Context, _ capability.Grant, _ string) ([]byte, error) {
		b.paid.Add(1)
		return []byte(gate.Principal(ctx)), nil
	})
	b.permits = func(user string) []capability.Permit {
		permits := []capability.Permit{files.AllowRead(dir), web.AllowGet(hosts), db.AllowTenantSelect(tables, user), b.pages.AllowMarkup(b.markup)}
		for _, t := range b.tools {
			permits = append(permits, t.AllowCall())
		}
		return permits
	}
	return b
}

// Both policies deny "wipe", allow the rest and have the same budget, so no reload may show.
var policies = []string{
	"rules: [{effect: allow, tools: '*'}, {effect: deny, tools: '*', when: {path: input, pattern: wipe}}]\n",
	"rules: [{effect: allow, tools: [read, fetch, query, pay], require: {path: input, not: true, pattern: wipe}}]\n",
}

const budget = "budgets: [{id: payments, tools: pay, per: everyone, max: 100, window: 24h}]"

func TestAThousandConversationsUnderReloads(t *testing.T) {
	const users = 1000
	b, guard, rules := newBackend(t, users), provenance.MustGuard(provenance.Policy{}), screen.New(screen.MustRules())
	g := gate.Must(must.Get(gate.ParsePolicy([]byte(policies[0]+budget))), b.tools,
		gate.WithReviewer(guard.Review), gate.WithRedactor(rules), gate.WithLogger(slog.New(slog.NewJSONHandler(io.Discard, nil))))

	var talking, reloading sync.WaitGroup
	var over atomic.Bool
	reloading.Go(func() {
		for i := 0; !over.Load(); i++ {
			assert.NoError(t, g.Reload(gate.ParsePolicy([]byte(policies[i%2]+budget))))
			assert.NoError(t, rules.Reload(screen.ParseRules([]byte("detectors: {email: mask}"))))
			assert.Error(t, g.Reload(gate.ParsePolicy([]byte("rules: ["))))
		}
	})
	for i := range users {
		talking.Go(func() {
			user := fmt.Sprint("user", i)
			address, grant, trace := b.site+"/?user="+user, capability.New(b.permits(user)...), guard.NewTrace()
			conv := g.Begin(gate.Identity{Principal: user}, grant).Traced(trace)
			trace.AddUser("Please look at " + address)
			call := func(tool, text string) gate.Result {
				return g.Call(t.Context(), conv, gate.Call{ID: "1", Name: tool, Decoded: map[string]any{"input": text}})
			}
			for tool, text := range map[string]string{"read": user, "fetch": address, "query": "SELECT * FROM mine"} {
				assert.Equal(t, user, call(tool, text).Content, tool)
			}
			assert.Contains(t, []string{"", sinksafe.CodeOverBudget}, call("pay", "").Code)
			assert.Contains(t, []string{sinksafe.CodeDenied, sinksafe.CodeRequirement}, call("pay", "wipe").Code)
			assert.Equal(t, sinksafe.CodeDenied, call("fetch", fmt.Sprint(b.site, "/?user=user", i+1)).Code, "only another conversation named it")

			var shown strings.Builder
			answer := rules.Rules().NewWriter(must.Get(b.pages.Stream(t.Context(), grant, &shown, b.markup)))
			must.Get(io.WriteString(answer, user+" ![a](//spy.example) (more "))
			grant.Revoke()
			assert.Equal(t, sinksafe.CodeRevoked, sinksafe.Code(errOf(io.WriteString(answer, "(private) (words) "))))
			assert.Regexp(t, `^`+user+` a (\(more )?$`, shown.String())
			assert.Equal(t, sinksafe.CodeRevoked, call("read", "user0").Code)
		})
	}
	talking.Wait()
	over.Store(true)
	reloading.Wait()
	assert.EqualValues(t, 100, b.paid.Load())
}
