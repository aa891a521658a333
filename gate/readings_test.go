package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
)

// judged finds what a condition makes of some arguments, from how rules with it behave.
func judged(t *testing.T, c gate.Condition, arguments string) string {
	t.Helper()
	runs := func(rules ...gate.Rule) bool {
		return gatetest.NewShop(gate.MustPolicy(rules...)).Try("send", arguments).Code == ""
	}
	allows := runs(gate.Allow("send").When(c))
	allowsUnderNot := runs(gate.Allow("send").When(gate.Not(c)))
	assert.Equal(t, allowsUnderNot, runs(gate.Allow("send"), gate.Deny("send").When(c)), "a deny on %s", arguments)
	assert.Equal(t, allows, runs(gate.Allow("send"), gate.Deny("send").When(gate.Not(c))), "a deny under not on %s", arguments)
	assert.Equal(t, allows, runs(gate.Allow("send").Require(c)), "a requirement on %s", arguments)
	switch {
	case allows:
		return "met"
	case allowsUnderNot:
		return "unmet"
	}
	return "in doubt"
}

func TestAValueWithTwoReadingsIsInDoubt(t *testing.T) {
	hostIn := func(origins ...string) gate.Condition { return gate.HostIn("v", allowlist.MustHosts(origins...)) }
	on := func(origin string, paths ...string) (urls []any) {
		for _, path := range paths {
			urls = append(urls, origin+path)
		}
		return urls
	}
	type number = json.Number
	for _, c := range []struct {
		name                string
		condition           gate.Condition
		met, inDoubt, unmet []any
	}{
		{
			"a port", hostIn("https://a.example:8443"),
			[]any{"https://a.example:8443/", "HTTPS://A.example.:8443/a/../b"},
			[]any{"http://a.example:8443/", "https://a.example/", "http://a.example.:9/", "a.example:8443", "https://u@a.example:8443/", `https://b.example\@a.example:8443`, "ws://a.example:8443"},
			[]any{"https://b.example:8443/", "https://x.a.example:8443/", "https://b.example/?u=https://a.example:8443"},
		},
		{
			"subdomains", hostIn("https://*.a.example:8443"),
			[]any{"https://x.a.example:8443"}, []any{"http://x.y.a.example:8443", "https://x.a.example"}, []any{"https://a.example:8443", "https://xa.example:8443"},
		},
		{
			"a path", hostIn("https://a.example/admin/"),
			on("https://a.example", "/admin", "/admin/users?a=/../..", "/admin/a/../b", "/admin/./a", "/%61dmin/a;v=1", "/admin/a%2Fb", "/admin//a"),
			on("https://a.example", "/admin/x/..;/users", "/x/..;/admin", "/admin;a=1/users", "/;/admin", "/;a%2Fb/admin", "//admin", "/%2Fadmin", "/admin%2Fusers", "/admin%5Cusers",
				`/admin\users`, "/Admin/", "/%2561dmin", "/%u0061dmin", "/x/%252e%252e/admin", "/x/..%2fadmin", "/x/%c0%ae%c0%ae/admin", "/admin./", "/admin%20/", "/admin%00.png", "/admin%3F", "/ａdmin",
				"/admin/../public", "/public/../admin", "/admin/a//../../b", "/admin/;a/../b", "/a//../admin", "/%252525252561dmin", ":8443/admin/"),
			on("https://a.example", "", "/administrator", "/admin-guide/", "/docs/admin/", "/docs/a/../b", "/docs;v=1/admin", "/docs/a%2Fadmin", "/?next=/admin/", "/#/admin/", "/100%25", ":8443/docs"),
		},
		{
			"a longer path", hostIn("https://a.example/Api/v1/café"),
			on("https://a.example", "/Api/v1/caf%C3%A9/a"), on("https://a.example", "/api//v1/café", "/Api/v1/cafe\u0301", "/Api;a/x/..;/v1/café"), on("https://a.example", "/Api/v1", "/Api/v2/café"),
		},
		{
			"an address", hostIn("http://10.1.2.3:8080"),
			[]any{"http://167838211:8080", "http://[::ffff:10.1.2.3]:8080"},
			[]any{"https://0xa.1.2.3:8080", "http://010.001.002.003:8080", "http://012.1.2.3:8080", "http://[64:ff9b::a01:203]:8080", "http://[::10.1.2.3]:8080", "http://[2002:a01:203::]:8080"},
			[]any{"http://10.1.2.4:8080", "http://[fd00::1]:8080"},
		},
		{
			"this machine", hostIn("http://localhost:8080"),
			[]any{"http://localhost:8080"}, []any{"http://127.0.0.1:8080", "http://[::1]:8080", "http://0:8080", "http://a.localhost:8080"}, []any{"http://10.0.0.1:8080"},
		},
		{"a sharp s", hostIn("https://strasse.example", "https://maß.example"), []any{"https://maß.example"}, []any{"https://straße.example"}, []any{"https://mass.example"}},
		{"any public host", hostIn(allowlist.AnyPublicHost), []any{"https://a.example/a/../b"}, []any{"https://a.example:25", "http://010.0.0.1"}, []any{"http://10.0.0.1"}},
		{
			"a recipient", gate.RecipientsIn("v", allowlist.MustRecipients("ceo@shop.example", "ann+work@shop.example", "the.boss@gmail.com")),
			[]any{"CEO@shop.example", `"ceo@shop.example" <ceo@shop.example>`},
			[]any{"ceo+a@shop.example", "ann@shop.example", "theboss@googlemail.com", `"ceo@shop.example" <a@b.example>`, `"a@b.example, " <ceo@shop.example>`},
			[]any{"c.eo@shop.example", "Ann + Ben <help@shop.example>", "boss@gmail.com"},
		},
		{
			"a word", gate.OneOf("v", "main", "café", "don't", "straße", "release-1"),
			[]any{"main", "café"},
			[]any{"Main", " main", "main\n", "main\u00a0", "ma\u200bin", "main\x00", "ｍａｉｎ", "maın", "cafe\u0301", "don’t", "STRASSE", "release–1"},
			[]any{"mainline", "ma in", "cafe", ""},
		},
		{
			"a pattern", gate.Matches("v", "prod-.*|café"),
			[]any{"prod-eu"}, []any{"PROD-eu", " prod-eu", "pr\u200dod-eu", "ｐrod-eu", "cafe\u0301", "Café\t", "prod-a\nb"}, []any{"preprod-eu", "cafe", "生产"},
		},
		{"a decomposed pattern", gate.Matches("v", "cafe\u0301"), []any{"cafe\u0301"}, []any{"café"}, []any{"cafe"}},
		{"a flag", gate.OneOf("v", true), []any{true}, []any{"TRUE", "yes", 1}, []any{false, "false"}},
		{
			"a listed number", gate.OneOf("v", 100, 0.1),
			[]any{100, number("1e2"), 0.1, number("0.10")}, []any{number("99.999999999999999999"), number("0.10000000000000000001"), "+100", " 100", "0100"}, []any{99.99, 101, "ten"},
		},
		{"at least", gate.AtLeast("v", 100), []any{100, number("100.000000000000000001"), number("1e999")}, []any{number("99.999999999999999999"), "99.999999999999999999"}, []any{99.99999999}},
		{"at most", gate.AtMost("v", 0.1), []any{0.1, number("0.09999999999999999999")}, []any{number("0.10000000000000000001")}, []any{0.1000001}},
		{"above", gate.Above("v", 0), []any{1e-300}, []any{number("1e-999")}, []any{0, number("-1e-999")}},
		{"below", gate.Below("v", int64(1<<53+1)), []any{int64(1<<53 - 1)}, []any{int64(1 << 53)}, []any{int64(1<<53 + 1)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for want, values := range map[string][]any{"met": c.met, "in doubt": c.inDoubt, "unmet": c.unmet} {
				for _, v := range values {
					arguments, _ := json.Marshal(map[string]any{"v": v})
					assert.Equal(t, want, judged(t, c.condition, string(arguments)), "%s", arguments)
				}
			}
		})
	}
}

func TestRecipientsAreInDoubtWithoutTheirField(t *testing.T) {
	listed := allowlist.MustRecipients("@shop.example")
	for _, c := range []struct{ name, path, arguments, want string }{
		{"a typo for the field", "recipents", `{"recipients":["a@spy.example"],"cc":["b@shop.example"]}`, "in doubt"},
		{"another name for the field", "to", `{"recipients":["a@spy.example"],"cc":["b@shop.example"]}`, "in doubt"},
		{"the field", "recipients", `{"recipients":["a@shop.example"],"cc":["b@shop.example"],"body":"c@spy.example"}`, "met"},
		{"only blind copies", "to", `{"bcc":["b@shop.example"],"body":"Hello"}`, "met"},
		{"an empty field", "to", `{"to":[],"bcc":["b@shop.example"],"body":"c@spy.example"}`, "met"},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.want, judged(t, gate.RecipientsIn(c.path, listed), c.arguments))
		})
	}
}

func TestARoleInDoubtRestrictsAndNeverPermits(t *testing.T) {
	says := func(effect gate.Effect) gate.Rule {
		return gate.Decide(func(context.Context, gate.Request) (gate.Verdict, error) { return gate.Verdict{Effect: effect}, nil }, "send")
	}
	everyone := []gate.Rule{gate.Allow("send")}
	for _, c := range []struct {
		name                     string
		others                   []gate.Rule
		rule                     gate.Rule
		exact, inDoubt, stranger string
	}{
		{"a deny", everyone, gate.Deny("send"), sinksafe.CodeNotListed, sinksafe.CodeNotListed, ""},
		{"a deny on a value", everyone, gate.Deny("send").When(gate.AtLeast("n", 1)), sinksafe.CodeDenied, sinksafe.CodeDenied, ""},
		{"a confirm", everyone, gate.Confirm("send"), sinksafe.CodeNotApproved, sinksafe.CodeNotApproved, ""},
		{"a requirement", everyone, gate.Allow("send").Require(gate.AtMost("n", 1)), sinksafe.CodeRequirement, sinksafe.CodeRequirement, ""},
		{"a budget", everyone, gate.Limit(gate.Budget{Name: "a", Tools: []string{"send"}, Window: time.Hour}), sinksafe.CodeOverBudget, sinksafe.CodeOverBudget, ""},
		{"a function that denies", everyone, says(gate.Denied), sinksafe.CodeDenied, sinksafe.CodeDenied, ""},
		{"an allow", nil, gate.Allow("send"), "", sinksafe.CodeNotListed, sinksafe.CodeNotListed},
		{"a confirm alone", nil, gate.Confirm("send"), sinksafe.CodeNotApproved, sinksafe.CodeNotListed, sinksafe.CodeNotListed},
		{"an allow beside another", []gate.Rule{gate.Allow("send").When(gate.AtMost("n", 1))}, gate.Allow("send"), "", sinksafe.CodeDenied, sinksafe.CodeDenied},
		{"a function that allows", []gate.Rule{gate.Allow("send").When(gate.AtMost("n", 1))}, says(gate.Allowed), "", sinksafe.CodeDenied, sinksafe.CodeDenied},
	} {
		for _, written := range []string{"Intern", "guest,intern"} {
			t.Run(fmt.Sprint(c.name, " for ", written), func(t *testing.T) {
				s := gatetest.NewShop(gate.MustPolicy(append([]gate.Rule{c.rule.For(written)}, c.others...)...))
				for role, want := range map[string]string{written: c.exact, "intern": c.inDoubt, "INTERN\u00a0": c.inDoubt, "internal": c.stranger, " ": c.stranger} {
					conv := s.Begin(gate.Identity{Principal: "alice", Roles: []string{role}}, s.Grant)
					assert.Equal(t, want, s.Call(t.Context(), conv, gate.Call{Name: "send", Arguments: []byte(`{"n":2}`)}).Code, role)
				}
			})
		}
	}
}

func TestABudgetCountsOnceForRolesThatLookAlike(t *testing.T) {
	budget := gate.Limit(gate.Budget{Name: "a", Tools: []string{"send"}, Max: 1, Window: time.Hour})
	for _, test := range []struct {
		name string
		rule gate.Rule
	}{
		{"one spelling in the rule", budget.For("intern")},
		{"two spellings in the rule", budget.For("intern", "Intern")},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := gatetest.NewShop(gate.MustPolicy(gate.Allow("send"), test.rule))
			conv := s.Begin(gate.Identity{Principal: "alice", Roles: []string{"intern", "INTERN"}}, s.Grant)
			assert.Empty(t, s.Call(t.Context(), conv, gate.Call{Name: "send"}).Code)
			assert.Equal(t, sinksafe.CodeOverBudget, s.Call(t.Context(), conv, gate.Call{Name: "send"}).Code)
		})
	}
}
