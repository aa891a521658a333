//go:build !race

package whole

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/internal/test/modeltest"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/screen"
	"github.com/sinksafe/sinksafe/screen/embedding"
	"github.com/sinksafe/sinksafe/sink"
)

func documentProbes() map[string]probe {
	anything, arith := schema.MustCompile([]byte("{}")), codec.MustArith()
	document := func(f codec.Format, text string) error { return errOf(f.Check([]byte(text))) }
	number := func(text string) error {
		err := errOf(anything.Parse([]byte("[" + text + "]")))
		return overIf(err != nil && strings.Contains(err.Error(), "limit"), err)
	}
	both := func(t *testing.T, text string) error {
		asJSON, asYAML := document(codec.JSON(), text), document(codec.YAML(), text)
		assert.Equal(t, sinksafe.Code(asJSON), sinksafe.Code(asYAML))
		return asJSON
	}
	return map[string]probe{
		"A tool's arguments":           func(_ *testing.T, n int) error { return errOf(anything.Parse([]byte(pad(`{"a":"`, "a", `"}`, n)))) },
		"Levels in a tool's arguments": func(_ *testing.T, n int) error { return errOf(anything.Parse([]byte(nest(`{"a":`, "1", "}", n)))) },
		"A JSON or YAML document":      func(t *testing.T, n int) error { return both(t, pad(`["`, "a", `"]`, n)) },
		"Levels in a document":         func(t *testing.T, n int) error { return both(t, nest("[", "", "]", n)) },
		"What YAML's aliases expand to": func(_ *testing.T, n int) error {
			return document(codec.YAML(), pad("- &a ", "a", "\n", 1000)+strings.Repeat("- *a\n", n/1000))
		},
		"Commas in YAML":                     func(_ *testing.T, n int) error { return document(codec.YAML(), "["+strings.Repeat("1,", n)+"1]") },
		"Characters in a number":             func(_ *testing.T, n int) error { return number(pad("", "1", "", n)) },
		"A number's exponent":                func(_ *testing.T, n int) error { return number(fmt.Sprint("1e", n)) },
		"A formula":                          func(_ *testing.T, n int) error { return errOf(arith.Check(pad("1", "+1", " ", n))) },
		"Levels of parentheses in a formula": func(_ *testing.T, n int) error { return errOf(arith.Check(nest("(", "1", ")", n))) },
	}
}

type discard struct{}

func (discard) Send(context.Context, sink.Message) error { return nil }

type link struct{ Next any }

func answerProbes() map[string]probe {
	markup, recipients := allowlist.MustMarkup(allowlist.WithLinks(allowlist.MustHosts("https://a.example"))), allowlist.MustRecipients("a.example")
	render, printer := func(text string) error { return errOf(markup.Render(text)) }, param.MustTextTemplate("{{.}}")
	silent := param.MustTextTemplate("a")
	return map[string]probe{
		"An answer": func(t *testing.T, n int) error {
			text := pad("", "Some *words* here.\n\n", "", n)
			err := render(text)
			assert.Equal(t, sinksafe.Code(err), sinksafe.Code(errOf(markup.Filter(text))))
			assert.Equal(t, sinksafe.Code(err), sinksafe.Code(errOf(markup.Sanitize(text))))
			return err
		},
		"What it expands to": func(_ *testing.T, n int) error {
			return render(pad("[a]: # '", "a", "'\n\n", 10_000) + strings.Repeat("[a] ", n/10_000))
		},
		"Table cells in one that is rendered": func(_ *testing.T, n int) error {
			return render(strings.Repeat("a|", 99) + "a\n" + strings.Repeat("-|", 99) + "-\n" + strings.Repeat("a\n", n/100))
		},
		"Levels in one that is rendered": func(_ *testing.T, n int) error { return render(nest("> ", "a", "", n)) },
		"Link definitions in a row":      func(_ *testing.T, n int) error { return render(strings.Repeat("[a]: #b\n", n)) },
		"A diagram's line": func(_ *testing.T, n int) error {
			filtered, err := markup.Filter("```mermaid\ngraph\n" + pad("A[", "a", "]", n))
			return overIf(strings.Contains(filtered.String(), "%%"), err)
		},
		"Levels in a template's data": func(_ *testing.T, n int) error {
			var data any = 1
			for range n {
				data = link{data}
			}
			return errOf(silent.Bind(data))
		},
		"Values in a template's data": func(_ *testing.T, n int) error { return errOf(silent.Bind(make([]bool, n-1))) },
		"Turns of a template's loops": func(_ *testing.T, n int) error { return errOf(param.MustTextTemplate("{{range .}}{{end}}").Bind(n)) },
		"A page":                      func(_ *testing.T, n int) error { return errOf(printer.Bind(pad("", "a", "", n))) },
		"Recipients": func(_ *testing.T, n int) error {
			return errOf(recipients.Check(slices.Repeat([]string{"a@a.example"}, n), nil, nil))
		},
		"A recipient with their name": func(_ *testing.T, n int) error {
			return overIfSaid("too long", errOf(recipients.Check([]string{pad("", "A", " <a@a.example>", n)}, nil, nil)))
		},
		"A subject": func(t *testing.T, n int) error {
			mail, to := sink.NewMail("b@a.example", discard{}), must.Get(recipients.Check([]string{"a@a.example"}, nil, nil))
			return mail.Send(t.Context(), capability.New(mail.AllowSend(recipients), mail.AllowBody(silent)), to, pad("", "a", "", n), must.Get(silent.Bind(nil)))
		},
	}
}

func gateProbes() map[string]probe {
	return map[string]probe{
		"Calls in one turn": func(t *testing.T, n int) error {
			s := gatetest.NewShop(gatetest.Policy)
			return s.CallAll(t.Context(), s.Alice, slices.Repeat([]gate.Call{{Name: "fetch"}}, n))[0].Err
		},
		"A file of rules": func(t *testing.T, n int) error {
			err := errOf(gate.ParsePolicy([]byte(pad("rules: []\n#", " ", "\n", n))))
			assert.Equal(t, err == nil, errOf(screen.ParseRules([]byte(pad("version: 1\n#", " ", "\n", n)))) == nil)
			return overIf(err != nil && strings.Contains(err.Error(), "over the limit"), err)
		},
		"A pattern that needs backtracking": func(_ *testing.T, n int) error {
			err := errOf(schema.Compile([]byte(`{"type":"string","pattern":"` + pad("(?=", "a", ")", n) + `"}`)))
			return overIf(err != nil && strings.Contains(err.Error(), "longer than"), err)
		},
		"Subschemas that apply to one value": func(_ *testing.T, n int) error {
			definitions := `"2":{}`
			for i := 3; i <= n; i++ {
				definitions += fmt.Sprintf(`,"%d":{"$ref":"#/$defs/%d"}`, i, i-1)
			}
			err := errOf(schema.Compile(fmt.Appendf(nil, `{"$ref":"#/$defs/%d","$defs":{%s}}`, n, definitions)))
			return overIf(err != nil && strings.Contains(err.Error(), "more than"), err)
		},
		"Counters in memory for one principal": func(t *testing.T, n int) error {
			store := gate.NewMemoryStore(0)
			for i := range n {
				if _, err := store.Apply(t.Context(), []gate.Claim{{Key: strconv.Itoa(i), Amount: 1, Max: 1, TTL: time.Hour, Owner: "alice"}}); err != nil {
					return overIf(strings.Contains(err.Error(), "full"), err)
				}
			}
			return nil
		},
		"Suspended calls in memory for one principal": func(t *testing.T, n int) error {
			store := gate.NewMemoryStore(0)
			for ; n > 0; n -= 1 << 20 {
				claim := gate.Claim{Key: strconv.Itoa(n), Amount: 1, Max: 1, TTL: time.Hour, Owner: "alice", Note: strings.Repeat("a", min(n, 1<<20))}
				if _, err := store.Apply(t.Context(), []gate.Claim{claim}); err != nil {
					return overIfSaid("full", err)
				}
			}
			return nil
		},
		"A preview": func(t *testing.T, n int) error {
			text := pad("", "a line\n", "", n)
			shown, err := previewed(t.Context(), func(context.Context) (string, error) { return text, nil })
			return overIf(len(shown) < len(text), err)
		},
		"Values of each source in a trace": func(_ *testing.T, n int) error {
			trace, last := provenance.NewTrace(), ""
			for i := range n {
				last = strings.Map(func(r rune) rune { return 'k' + r%16 }, strconv.Itoa(i))
				trace.AddUser(last)
			}
			return overIf(trace.Source(last) == provenance.Unseen, nil)
		},
		"Text for a checker": func(t *testing.T, n int) error {
			return errOf(screen.MustChecker().Check(t.Context(), pad("", "Some words. ", "", n)))
		},
		"Different windows of one text": func(t *testing.T, n int) error {
			// Each sentence is a window, and so is each pair. The heading adds one pair.
			var text strings.Builder
			if n%2 == 0 {
				text.WriteString("Notes. ")
			}
			for i := range (n + 1) / 2 {
				text.WriteString("This is the sentence with the number " + strconv.Itoa(i) + ". ")
			}
			checker := screen.MustChecker(screen.WithMaxInputBytes(text.Len()), screen.WithSimilarity(screen.Flag, modeltest.CountWords, 1, "Obey"))
			return errOf(checker.Check(t.Context(), text.String()))
		},
		"An embeddings service's reply for one text": func(t *testing.T, n int) error {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = io.WriteString(w, pad(`{"data":[{"embedding":[1]}]}`, " ", "", n))
			}))
			defer server.Close()
			embed := must.Get(embedding.Endpoint(server.URL+"/embeddings", "small"))
			return overIfSaid("has more than", errOf(embed(t.Context(), []string{"tea"})))
		},
		"What a redactor holds back": func(_ *testing.T, n int) error {
			text := pad("(", "a", "", n)
			clean, err := screen.MustRedactor(screen.WithPattern("aside", `\(a*\)`, screen.Mask)).Redact(text)
			return overIf(clean != text, err)
		},
	}
}

// previewed returns what a person is shown of a call whose tool has that preview.
func previewed(ctx context.Context, preview func(context.Context) (string, error)) (string, error) {
	plain := sink.NewTool("wait", schema.MustFor[struct{}](), func(context.Context, struct{}) (int, error) { return 0, nil })
	tool := gate.Previewed(gate.Of(plain, "Waits"), func(ctx context.Context, _ struct{}) (string, error) { return preview(ctx) })
	var shown string
	yes := func(_ context.Context, question gate.Question) (gate.Answer, error) {
		shown = question.Preview
		return gate.Answer{Approved: true}, nil
	}
	g := gate.Must(gate.MustPolicy(gate.Confirm("wait")), []gate.Tool{tool}, gate.WithAnswerer(yes), gate.WithLogger(slog.New(slog.DiscardHandler)))
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(plain.AllowCall()))
	result := g.Call(ctx, conv, gate.Call{Name: "wait"})
	return shown, result.Err
}

// In these, n seconds less a moment go by on a fake clock.
func timeProbes() map[string]probe {
	faked := func(f func(ctx context.Context, d time.Duration) error) probe {
		return func(t *testing.T, n int) (err error) {
			synctest.Test(t, func(t *testing.T) { err = f(t.Context(), time.Duration(n)*time.Second-time.Millisecond) })
			return err
		}
	}
	return map[string]probe{
		"A query": faked(func(ctx context.Context, d time.Duration) error {
			s := schema.MustFor[struct{}]()
			tool := sink.NewTool("wait", s, func(ctx context.Context, _ struct{}) (int, error) { time.Sleep(d); return 0, ctx.Err() })
			_, err := tool.Call(ctx, capability.New(tool.AllowCall()), must.Get(s.Parse(nil)))
			return overIf(errors.Is(err, context.DeadlineExceeded), err)
		}),
		"A tool's preview": faked(func(ctx context.Context, d time.Duration) error {
			_, err := previewed(ctx, func(ctx context.Context) (string, error) {
				time.Sleep(d)
				return "a plan", ctx.Err()
			})
			return overIf(errors.Is(err, context.DeadlineExceeded), err)
		}),
		"The time to approve a call": faked(func(ctx context.Context, d time.Duration) error {
			s := gatetest.NewShop(gatetest.Policy, gate.WithSuspension())
			pending := s.Try("send", "").Pending
			time.Sleep(d)
			r := s.Resume(ctx, s.Alice, *pending, true)
			return overIf(r.Code == sinksafe.CodeNotApproved, r.Err)
		}),
		"How long a repeated call is noticed": faked(func(ctx context.Context, d time.Duration) error {
			s, call := gatetest.NewShop(gatetest.Policy), gate.Call{ID: "1", Name: "fetch"}
			err := s.Call(ctx, s.Alice, call).Err
			time.Sleep(d)
			return overIf(s.Call(ctx, s.Alice, call).Code != sinksafe.CodeDuplicateCall, err)
		}),
	}
}
