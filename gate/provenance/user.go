package provenance

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/intent"
	"github.com/sinksafe/sinksafe/internal/mention"
)

// userValues is what the user has said of each value.
type userValues struct {
	named     map[key]naming
	forbidden set
	// retractions counts the prohibitions that named no value, such as "don't write to him". Each
	// puts in doubt the addresses that were known by then.
	retractions int
	hasDoubts   bool
	// lostProhibition holds once there was no room for one, after which nothing is trusted.
	lostProhibition bool
}

// A naming is what the user has said of a value that they did not forbid.
type naming struct {
	requests    intent.Action
	given       bool
	doubted     bool
	retractions int // how many there had been when it was first named, or last asked for
}

func (u *userValues) add(f intent.Finding, room int) {
	if f.Stance == intent.Retracted {
		u.retractions++
	}
	for _, value := range f.Values {
		if f.Stance == intent.Forbidden {
			u.forbidden.add(keyOf(value), room)
			u.lostProhibition = u.lostProhibition || u.forbidden.overflowed
		} else {
			u.name(keyOf(value), f, room)
		}
	}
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
}

// sourceOf returns what the user's words make of a canonical value, or else Unseen.
func (u *userValues) sourceOf(k key, value string) Source {
	n, known := u.named[k]
	switch {
	case u.forbidden.has(k):
		return Forbidden
	case known && (n.doubted || u.isRetracted(n, value)):
		return Doubtful
	case known && !u.lostProhibition:
		return FromUser
	case len(u.forbidden.members) > 0 && liesIn(value, u.forbidden.has):
		return Forbidden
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
	return u.hasDoubts && liesIn(value, func(k key) bool { return u.named[k].doubted })
}

// liesIn reports whether the value is in a domain or a directory that has holds for.
func liesIn(value string, has func(key) bool) bool {
	return slices.ContainsFunc(mention.Containers(value), func(container string) bool { return has(keyOf(container)) })
}
