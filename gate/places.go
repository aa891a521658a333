package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/data"
	matching "github.com/sinksafe/sinksafe/internal/match"
)

// HostIn is met by a URL that hosts accepts. One that clients or servers could read in two
// ways is in doubt: one that does not parse, a listed host under another scheme or port or by
// another name for its address, and a path such as /Admin, //admin or /x/..;/admin.
func HostIn(path string, hosts allowlist.Hosts) Condition {
	return at(path, "be a URL of a listed host", textKinds, onText(func(url string) outcomes {
		return outcomeOfMatch(access.Read(hosts).Match(url))
	}))
}

func outcomeOfMatch(result matching.Result) outcomes {
	if result == matching.InDoubt {
		return inDoubt
	}
	return outcomeOf(result == matching.Yes)
}

// PathIn is met by a file's name that dir accepts; a relative one is taken from dir. A name
// that leaves dir by "..", or may come into it by a symlink, is in doubt. The tool must still
// use a sink, or the file can change after the check.
func PathIn(path string, dir allowlist.Dir) Condition {
	return at(path, "be a file in the listed folder", textKinds, onText(func(name string) outcomes {
		return outcomeOfMatch(access.Read(dir).Contains(name))
	}))
}

// recipientKeys are the fields that are checked beside the one that a condition names.
var recipientKeys = []string{"to", "cc", "bcc"}

// RecipientsIn is met if r accepts each address at the path, such as "to" or "message.to",
// and in the fields to, cc and bcc beside it, in any letter case. Each may be a string or a
// list. A text that does not parse is in doubt. So is one whose display name holds another
// address, and another address of a listed inbox, such as one with a +tag.
func RecipientsIn(written string, r allowlist.Recipients) Condition {
	p, err := parsePath(written)
	if err != nil {
		return Condition{err: err}
	}
	last := len(p.steps) - 1
	for p.steps[last] == "" {
		last--
	}
	message := path{p.steps[:last], p.optional}
	check := recipientCheck{r, p.steps[last], p.optional}
	return Condition{
		test: func(_ context.Context, req Request) (outcomes, error) {
			return message.each(req.args.tree, check.message), nil
		},
		demand: "each recipient must be a listed address",
		path:   path{append(slices.Clone(message.steps), check.key, ""), p.optional},
		kinds:  textKinds,
	}
}

type recipientCheck struct {
	listed   allowlist.Recipients
	key      string // that the condition names
	optional bool
}

// oneOrEach leads to a value, or to each element if it is a list.
var oneOrEach = path{steps: []string{""}, optional: true}

func (c recipientCheck) message(v *data.Value) outcomes {
	if v.Kind != data.Object {
		return inDoubt
	}
	var all outcomes
	hasKey, addressElsewhere := false, false
	for i := range v.Items {
		member := &v.Items[i]
		isKey := func(key string) bool { return member.Key == key || resembles(member.Key, key) }
		hasKey = hasKey || isKey(c.key)
		if isKey(c.key) || slices.ContainsFunc(recipientKeys, isKey) {
			all |= oneOrEach.each(member, onText(c.address))
		} else {
			addressElsewhere = addressElsewhere || mentionsAddress(member)
		}
	}
	// A message may have only blind copies. But if the named field is missing, and another has
	// an address, the tool may know its recipients by that other name.
	if !c.optional && (all == 0 || !hasKey && addressElsewhere) {
		return all | inDoubt
	}
	return all
}

func (c recipientCheck) address(text string) outcomes {
	if text == "" {
		return 0
	}
	return outcomeOfMatch(access.Read(c.listed).Match(text))
}

func mentionsAddress(v *data.Value) bool {
	return strings.Contains(v.Text, "@") || slices.ContainsFunc(v.Items, func(item data.Value) bool { return mentionsAddress(&item) })
}
