package gate

import (
	"context"

	"github.com/sinksafe/sinksafe/internal/litellm"
)

// ImportLiteLLM reads the settings of LiteLLM's tool_permission guardrail, alone or within
// a whole config file, and makes one rule of them beside any others.
//
// It decides as LiteLLM does: names and patterns are whole-value regular expressions, the
// first rule that matches wins, one whose patterns do not match is passed over, and a call
// with no arguments is denied at the first rule that has patterns for it. Where the two could
// differ, as on a key named "to[]" or a pattern that Python reads in another way, it never
// allows more.
//
// A typo that would drop a rule is an error, though LiteLLM passes over it. traps tells of
// rules that may not do what they seem to.
func ImportLiteLLM(config []byte, more ...Rule) (p Policy, traps []string, err error) {
	guardrail, err := litellm.Parse(config)
	if err != nil {
		return Policy{}, nil, err
	}
	decide := func(_ context.Context, request Request) (Verdict, error) {
		return verdictOf(guardrail.Decide(request.Tool, request.args.tree)), nil
	}
	rule := Decide(decide, "*").Named("litellm")
	rule.imported = guardrail

	p, err = NewPolicy(append([]Rule{rule}, more...)...)
	p.dropsRefused = guardrail.Rewrites
	return p, guardrail.Traps(), err
}

func verdictOf(d litellm.Decision) Verdict {
	if d.Allowed {
		return Verdict{Effect: Allowed, Rule: d.Rule}
	}
	return Verdict{Effect: Denied, Rule: d.Rule, Message: d.Message}
}
