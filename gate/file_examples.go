package gate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sinksafe/sinksafe/internal/catalog"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// An example is what a policy keeps of one in its file. A call of a tool that does not exist
// is refused, so with a typo there an example that expects a refusal would prove nothing.
type example struct {
	tool string
	line int32
}

func (e example) checkAgainst(known *catalog.Catalog) error {
	const restricts = true
	if known.Has(e.tool) {
		return nil
	}
	coversNone := func(string) bool { return false }
	if err := known.CheckName(e.tool, coversNone, restricts); err != nil {
		return fmt.Errorf("gate: line %d: the example: %w", e.line, err)
	}
	return nil
}

// example reads one, and runs it against the file's own rules.
func (r *reader) example(written *data.Value, p Policy) example {
	r.Object(written, "tool! expect! roles arguments")
	expected := r.Word(written.Get("expect"), "allow", "confirm", "refuse")
	request, err := r.exampleRequest(written)
	read := example{tool: request.Tool, line: written.Line}
	if err != nil {
		r.Fail(written, "the example cannot run: %v", err)
		return read
	}

	verdict, _, refusal := newIndex(p, []string{request.Tool}).verdict(context.Background(), request)
	got := "allow"
	why := " by the rule " + verdict.Rule
	switch {
	case refusal != nil:
		got = "refuse"
		why = ": " + refusal.Error()
	case verdict.Effect == Confirmed:
		got = "confirm"
	}
	if got != expected {
		r.Fail(written, "the example expects %s, but gets %s%s", expected, got, why)
	}
	return read
}

// exampleRequest returns the call that an example describes.
func (r *reader) exampleRequest(written *data.Value) (Request, error) {
	roles := r.Texts(written.Get("roles"))
	request := Request{Identity: Identity{Roles: roles}, Tool: r.Text(written.Get("tool"))}
	arguments := cmp.Or(written.Get("arguments"), &data.Value{Kind: data.Object})
	r.checkQuotes(arguments)

	if fault := typo.InName(request.Tool); fault != nil {
		return request, typoIn("the tool", request.Tool, fault)
	}
	for _, role := range roles {
		if err := validateRole(role); err != nil {
			return request, err
		}
	}

	// The arguments go through JSON, since that is how a model would send them.
	options := data.Defaults()
	tree, err := options.ParseJSON(arguments.JSON())
	request.args.tree = &tree
	return request, err
}

func (r *reader) checkQuotes(arguments *data.Value) {
	r.Unquoted(arguments, "a value of the example")
	r.Check(arguments, "a key of the example", typo.Quotes(arguments.Key))
	for i := range arguments.Items {
		r.checkQuotes(&arguments.Items[i])
	}
}
