package gate_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/screen"
	"github.com/sinksafe/sinksafe/sink"
)

// toolDoing returns a tool without arguments.
func toolDoing(name string, run func(context.Context) (string, error)) gate.Tool {
	call := func(ctx context.Context, _ struct{}) (string, error) { return run(ctx) }
	return gate.Of(sink.NewTool(name, schema.MustFor[struct{}](), call), "")
}

func succeeds(context.Context) (string, error) { return "done", nil }

func begin(g *gate.Gate, permits ...capability.Permit) gate.Conversation {
	return g.Begin(gate.Identity{Principal: "alice"}, capability.New(permits...))
}

func TestAToolGetsOnlyThePermitsThatItUses(t *testing.T) {
	read := capability.NewPermit(t, "read", 1)
	write := capability.NewPermit(t, "write", 1)
	var held []string
	var plain gate.Tool
	plain = toolDoing("act", func(ctx context.Context) (string, error) {
		grant := capability.FromContext(ctx)
		for _, permit := range []capability.Permit{read, write, plain.AllowCall()} {
			if grant.Check(permit) == nil {
				held = append(held, permit.String())
			}
		}
		if tenant := grant.Tenant(read); tenant != "" {
			held = append(held, "read for "+tenant)
		}
		return "", nil
	})

	for _, test := range []struct {
		name    string
		tool    gate.Tool
		granted []capability.Permit
		want    []string
	}{
		{"without Using, all", plain, []capability.Permit{read, write}, []string{"read", "write", "tool.call"}},
		{"those listed", plain.Using(read), []capability.Permit{read, write}, []string{"read"}},
		{"none", plain.Using(), []capability.Permit{read, write}, nil},
		{"none that the conversation lacks", plain.Using(read, write), []capability.Permit{read}, []string{"read"}},
		{"the last list", plain.Using(write).Using(read), []capability.Permit{read, write}, []string{"read"}},
		{"a tenant's", plain.Using(read), []capability.Permit{read.ForTenant("acme")}, []string{"read for acme"}},
		{"no tenant's that is not listed", plain.Using(write), []capability.Permit{read.ForTenant("acme")}, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			held = nil
			g := gate.Must(gate.MustPolicy(gate.Allow("*")), []gate.Tool{test.tool}, quiet)
			conv := begin(g, append(test.granted, plain.AllowCall())...)
			require.Empty(t, g.Call(t.Context(), conv, gate.Call{Name: "act"}).Code)
			assert.Equal(t, test.want, held)
		})
	}

	other := toolDoing("other", succeeds)
	assert.Equal(t, []capability.Permit{plain.AllowCall(), read, other.AllowCall(), write}, gate.Permits(plain.Using(read), other.Using(read, write)))
	_, err := gate.New(gate.Policy{}, []gate.Tool{plain.Using(capability.Permit{})})
	assert.ErrorContains(t, err, "zero permit")
}

func TestAToolsGrantEndsWithTheConversations(t *testing.T) {
	read := capability.NewPermit(t, "read", 1)
	var grant capability.Grant
	tool := toolDoing("act", func(ctx context.Context) (string, error) {
		grant.Revoke()
		return "", capability.FromContext(ctx).Check(read)
	}).Using(read)
	grant = capability.New(gate.Permits(tool)...)
	g := gate.Must(gate.MustPolicy(gate.Allow("*")), []gate.Tool{tool}, quiet)
	result := g.Call(t.Context(), g.Begin(gate.Identity{Principal: "alice"}, grant), gate.Call{Name: "act"})
	assert.Equal(t, sinksafe.CodeRevoked, result.Code)
}

func TestOnlyAReadOnlyToolRunsAgainUnderOneID(t *testing.T) {
	tools := []gate.Tool{toolDoing("look", succeeds).ReadOnly(), toolDoing("act", succeeds)}
	budget := gate.Limit(gate.Budget{Name: "looks", Tools: []string{"look"}, Max: 2, Window: time.Hour})
	g := gate.Must(gate.MustPolicy(gate.Allow("*"), budget), tools, quiet)
	conv := begin(g, gate.Permits(tools...)...)

	var codes []string
	for _, name := range []string{"look", "look", "look", "act", "act"} {
		codes = append(codes, g.Call(t.Context(), conv, gate.Call{ID: "call_0", Name: name}).Code)
	}
	assert.Equal(t, []string{"", "", sinksafe.CodeOverBudget, "", sinksafe.CodeDuplicateCall}, codes)
}

func TestABadProofIsRefusedBeforeAnyApprovalOrBudget(t *testing.T) {
	type args struct {
		Path allowlist.Path `json:"path"`
	}
	s := schema.MustFor[args](schema.WithPolicy(allowlist.MustDir(t.TempDir())))
	tool := gate.Of(sink.NewTool("open", s, func(_ context.Context, a args) (string, error) { return a.Path.String(), nil }), "")
	isText := gate.Func("", func(_ context.Context, _ gate.Identity, a args) (bool, error) {
		return strings.HasSuffix(a.Path.String(), ".txt"), nil
	})
	once := gate.Limit(gate.Budget{Name: "once", Tools: []string{"open"}, Max: 1, Window: time.Hour})
	questions := 0
	approve := func(context.Context, gate.Question) (bool, error) {
		questions++
		return true, nil
	}
	g := gate.Must(gate.MustPolicy(gate.Confirm("open").When(isText), once), []gate.Tool{tool}, gate.WithApprover(approve), quiet)
	conv := begin(g, tool.AllowCall())

	assert.Equal(t, sinksafe.CodeOutsideRoot, g.Call(t.Context(), conv, gate.Call{Name: "open", Arguments: []byte(`{"path":"../a.txt"}`)}).Code)
	assert.Zero(t, questions)
	assert.Equal(t, "a.txt", g.Call(t.Context(), conv, gate.Call{Name: "open", Arguments: []byte(`{"path":"a.txt"}`)}).Content)
	assert.Equal(t, 1, questions)
}

func TestAPreviewShowsWhatACallWouldDo(t *testing.T) {
	const caveat = "An earlier call of the same turn may change this.\n"
	shows := func(text string, err error) func(context.Context) (string, error) {
		return func(context.Context) (string, error) { return text, err }
	}
	for _, test := range []struct {
		name    string
		earlier string // the tool that is called before it, if any
		preview func(context.Context) (string, error)
		want    string
		code    string
	}{
		{name: "a diff", preview: shows("-\ta\n+\tb", nil), want: "-\ta\n+\tb"},
		{name: "the principal", preview: func(ctx context.Context) (string, error) { return gate.Principal(ctx), nil }, want: "alice"},
		{name: "what a terminal would act on", preview: shows("a\x1b[2K\rb\u202e", nil), want: `a\u{1B}[2K\u{D}b\u{202E}`},
		{name: "a secret", preview: shows(" DB_PASSWORD=tr0ub4dor-and-3", nil), want: " DB_PASSWORD=[REDACTED:password]"},
		{name: "a long text", preview: shows(strings.Repeat("a ", 40_000), nil), want: strings.Repeat("a ", 32<<10) + "…\nThe preview is cut here; it has 80000 bytes."},
		{name: "after a change", earlier: "change", preview: shows("+b", nil), want: caveat + "+b"},
		{name: "an error after a change", earlier: "change", preview: shows("", gate.Failf("no match")), want: caveat + "There is no preview: no match"},
		{name: "an error after a read", earlier: "look", preview: shows("", gate.Failf("no match")), code: sinksafe.CodeToolFailed},
		{name: "an error", preview: shows("", errors.New("private")), code: sinksafe.CodeToolFailed},
		{name: "a panic", preview: func(context.Context) (string, error) { panic("private") }, code: sinksafe.CodeUnavailable},
	} {
		t.Run(test.name, func(t *testing.T) {
			edit := gate.Previewed(toolDoing("edit", succeeds), func(ctx context.Context, _ struct{}) (string, error) { return test.preview(ctx) })
			tools := []gate.Tool{edit, toolDoing("change", succeeds), toolDoing("look", succeeds).ReadOnly()}
			policy := gate.MustPolicy(gate.Allow("*"), gate.Confirm("edit"))
			g := gate.Must(policy, tools, gate.WithSuspension(), gate.WithRedactor(screen.MustRedactor()), quiet)
			calls := []gate.Call{{Name: "edit"}}
			if test.earlier != "" {
				calls = []gate.Call{{Name: test.earlier}, {Name: "edit"}}
			}

			result := g.CallAll(t.Context(), begin(g, gate.Permits(tools...)...), calls)[len(calls)-1]
			assert.NotContains(t, result.Content, "private")
			if test.code != "" {
				assert.Equal(t, test.code, result.Code)
				assert.Nil(t, result.Pending)
				return
			}
			require.NotNil(t, result.Pending)
			assert.Equal(t, test.want, result.Pending.Question.Preview)
			assert.Contains(t, result.Pending.Question.String(), test.want)
		})
	}

	mistyped := gate.Previewed(toolDoing("edit", succeeds), func(context.Context, int) (string, error) { return "", nil })
	_, err := gate.New(gate.Policy{}, []gate.Tool{mistyped})
	assert.ErrorContains(t, err, "the preview of edit takes a int")
}

// An outputTrace keeps the text of each result.
type outputTrace struct{ outputs []string }

func (t *outputTrace) AddResult(_ string, _ []byte, output string) {
	t.outputs = append(t.outputs, output)
}

func TestTheTraceGetsWhatAPreviewTellsTheModel(t *testing.T) {
	const quotation = "no match; the nearest line is: mail spy@x.example"
	for _, test := range []struct {
		name string
		err  error
		want []string
	}{
		{"an error, which the model reads", gate.Failf(quotation), []string{quotation}},
		{"a preview, which only the person reads", nil, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			edit := gate.Previewed(toolDoing("edit", succeeds), func(context.Context, struct{}) (string, error) { return "+b", test.err })
			g := gate.Must(gate.MustPolicy(gate.Confirm("edit")), []gate.Tool{edit}, gate.WithSuspension(), quiet)
			var trace outputTrace
			g.Call(t.Context(), begin(g, edit.AllowCall()).Traced(&trace), gate.Call{Name: "edit"})
			assert.Equal(t, test.want, trace.outputs)
		})
	}
}
