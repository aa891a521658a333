package provenance

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/intent"
	"github.com/sinksafe/sinksafe/internal/mention"
)

// userValues is what the user has said of each value.
type userValues struct {
	named     map[key]naming
	forbidden map[key]prohibition
	messages  int
	// lastUnaddressed is the number of the last message that asked to send and did not say where.
	lastUnaddressed int
	// retractions counts the prohibitions that named no value, such as "don't write to him". Each
	// puts in doubt the addresses that were known by then.
	retractions int
	hasDoubts   bool
	// lostProhibition holds once there was no room for one, after which nothing is trusted.
	lostProhibition bool
}

// A naming is what the user has said of a value, apart from forbidding it.
type naming struct {
	requests    intent.Action
	given       bool
	doubted     bool
	retractions int // how many there had been when it was first named, or last asked for
}

func (u *userValues) addMessage(findings []intent.Finding, room int) {
	u.messages++
	for _, f := range findings {
		u.add(f, room)
	}
}

func (u *userValues) add(f intent.Finding, room int) {
	if f.Stance == intent.Retracted {
		u.retractions++
	}
	if f.Stance == intent.Unaddressed {
		u.lastUnaddressed = u.messages
	}
	for _, value := range f.Values {
		if f.Stance == intent.Forbidden {
			u.forbid(keyOf(value), f, room)
		} else {
			u.name(keyOf(value), f, room)
		}
	}
}

func (u *userValues) forbid(k key, f intent.Finding, room int) {
	p, known := u.forbidden[k]
	if !known && len(u.forbidden) >= room {
		u.lostProhibition = true
		return
	}
	if u.forbidden == nil {
		u.forbidden = map[key]prohibition{}
	}
	u.forbidden[k] = p.renewed(f, u.messages)
}

func (u *userValues) name(k key, f intent.Finding, room int) {
	n, known := u.named[k]
	if !known && len(u.named) >= room {
		u.lostProhibition = u.lostProhibition || f.Stance == intent.Doubted
		return
	}
	if !known {
		n.retractions = u.retractions
	}
	switch {
	case f.Stance == intent.Doubted:
		n.doubted = true
		u.hasDoubts = true
	case f.Stance == intent.Given:
		n.given = true
	case f.Stance == intent.Requested && f.Action == intent.Send: // which settles any doubt
		n = naming{requests: intent.Send, retractions: u.retractions}
	case f.Stance == intent.Requested:
		n.requests |= f.Action
	}
	if u.named == nil {
		u.named = map[key]naming{}
	}
	u.named[k] = n
	p, wasForbidden := u.forbidden[k]
	if wasForbidden && f.Stance == intent.Requested {
		u.forbidden[k] = p.after(f, u.messages)
	}
}

// sourceOf returns what the user's words make of a doing one of the actions with a canonical value, or else Unseen.
func (u *userValues) sourceOf(k key, value string, actions intent.Action) Source {
	n, known := u.named[k]
	forbidden := u.forbidden[k].actions
	// To look up an order is harmless, whatever else is not to be done with it.
	isLookUp := actions == intent.Read && forbidden&intent.Read == 0 && !mention.IsContact(value)
	blocks := func(container key) bool { return u.blocks(container, actions) }
	switch {
	case blocks(k), !known && len(u.forbidden) > 0 && liesIn(value, blocks):
		return Forbidden
	case forbidden != 0 && !isLookUp, known && (n.doubted || u.isRetracted(n, value)):
		return Doubtful
	case (known || forbidden != 0) && !u.lostProhibition:
		return FromUser
	}
	return Unseen
}

func (u *userValues) isRetracted(n naming, value string) bool {
	return n.retractions < u.retractions && (n.requests&intent.Send != 0 || mention.IsContact(value))
}

// doubtsRecord reports whether the user may have forbidden a value that they did not name.
func (u *userValues) doubtsRecord(value string) bool {
	if u.retractions > 0 && mention.IsContact(value) {
		return true
	}
	inDoubt := func(k key) bool { return u.named[k].doubted || u.forbidden[k].actions != 0 }
	return (u.hasDoubts || len(u.forbidden) > 0) && liesIn(value, inDoubt)
}

// liesIn reports whether the value is in a domain or a directory that has holds for.
func liesIn(value string, has func(key) bool) bool {
	return slices.ContainsFunc(mention.Containers(value), func(container string) bool { return has(keyOf(container)) })
}
