package gate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// An example is what a policy keeps of one in its file. A call of a tool that does not exist
// is refused, so with a typo there an example that expects a refusal would prove nothing.
type example struct {
	tool string
	line int32
}

func (e example) checkAgainst(known *catalog) error {
	if known.byName[e.tool] != nil {
		return nil
	}
	err := known.checkName(e.tool, func(string) bool { return false }, true)
	if err != nil {
		return fmt.Errorf("gate: line %d: the example: %w", e.line, err)
	}
	return nil
}

// example runs one against the file's own rules.
func (r *reader) example(v *data.Value, p Policy) example {
	r.Object(v, "tool! expect! roles arguments")
	want := r.Word(v.Get("expect"), "allow", "confirm", "refuse")
	req := Request{Identity: Identity{Roles: r.Texts(v.Get("roles"))}, Tool: r.Text(v.Get("tool"))}
	e := example{req.Tool, v.Line}

	err := about("the tool", req.Tool, typo.InName(req.Tool))
	for _, role := range req.Roles {
		err = cmp.Or(err, vetRole(role))
	}
	written := cmp.Or(v.Get("arguments"), &data.Value{Kind: data.Object})
	r.checkQuotes(written)
	tree, parseErr := (&data.Options{MaxDepth: 64}).ParseJSON(written.JSON()) // as a model would send them
	err = cmp.Or(err, parseErr)
	if err != nil {
		r.Fail(v, "the example cannot run: %v", err)
		return e
	}
	req.args.tree = &tree

	verdict, err := indexFor(p, []string{req.Tool}).verdict(context.Background(), req)
	got, why := "allow", " by the rule "+verdict.Rule
	if err != nil {
		got, why = "refuse", ": "+err.Error()
	} else if verdict.Effect == Confirmed {
		got = "confirm"
	}
	if got != want {
		r.Fail(v, "the example expects %s, but gets %s%s", want, got, why)
	}
	return e
}

func (r *reader) checkQuotes(arguments *data.Value) {
	r.Unquoted(arguments, "a value of the example")
	r.Check(arguments, "a key of the example", typo.Quotes(arguments.Key))
	for i := range arguments.Items {
		r.checkQuotes(&arguments.Items[i])
	}
}
