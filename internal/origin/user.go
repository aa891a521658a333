package origin

import (
	"github.com/sinksafe/sinksafe/internal/intent"
	"github.com/sinksafe/sinksafe/internal/mention"
)

// userValues is what the user has said of each value.
type userValues struct {
	named     map[hash]naming
	forbidden map[hash]prohibition
	// messages counts the user's messages, which are numbered from 1.
	messages int
	// lastUnaddressed is the number of the last message that asked to send and did not say where.
	lastUnaddressed int
	// retractions counts the prohibitions that named no value, such as "don't write to him". Each
	// puts in doubt the addresses that were known by then.
	retractions int
	// hasDoubts means that some value has been put in doubt.
	hasDoubts bool
	// lostProhibition means that a prohibition did not fit, after which nothing is trusted.
	lostProhibition bool
}

// A naming is what the user has said of a value, apart from forbidding it.
type naming struct {
	requests    intent.Action
	given       bool
	doubted     bool
	retractions int // how many there had been when it was first named, or last asked for
}

func (u *userValues) addMessage(findings []intent.Finding, limit int) {
	u.messages++
	for _, finding := range findings {
		u.add(finding, limit)
	}
}

func (u *userValues) add(finding intent.Finding, limit int) {
	switch finding.Stance {
	case intent.Retracted:
		u.retractions++
	case intent.Unaddressed:
		u.lastUnaddressed = u.messages
	}
	for _, value := range finding.Values {
		if finding.Stance == intent.Forbidden {
			u.addProhibition(hashOf(value), finding, limit)
		} else {
			u.addNaming(hashOf(value), finding, limit)
		}
	}
}

func (u *userValues) addProhibition(h hash, finding intent.Finding, limit int) {
	earlier, known := u.forbidden[h]
	if !known && len(u.forbidden) >= limit {
		u.lostProhibition = true
		return
	}
	if u.forbidden == nil {
		u.forbidden = map[hash]prohibition{}
	}
	u.forbidden[h] = earlier.renewed(finding, u.messages)
}

func (u *userValues) addNaming(h hash, finding intent.Finding, limit int) {
	isDoubt := finding.Stance == intent.Doubted
	earlier, known := u.named[h]
	if !known && len(u.named) >= limit {
		u.lostProhibition = u.lostProhibition || isDoubt
		return
	}
	if !known {
		earlier.retractions = u.retractions
	}
	if u.named == nil {
		u.named = map[hash]naming{}
	}
	u.named[h] = earlier.with(finding, u.retractions)
	u.hasDoubts = u.hasDoubts || isDoubt

	standing, wasForbidden := u.forbidden[h]
	if wasForbidden && finding.Stance == intent.Requested {
		u.forbidden[h] = standing.afterRequest(finding, u.messages)
	}
}

// with returns n with one more finding, given how many retractions there have been.
func (n naming) with(finding intent.Finding, retractions int) naming {
	switch finding.Stance {
	case intent.Doubted:
		n.doubted = true
	case intent.Given:
		n.given = true
	case intent.Requested:
		if finding.Action == intent.Send { // which settles any doubt
			return naming{requests: intent.Send, retractions: retractions}
		}
		n.requests |= finding.Action
	}
	return n
}

// sourceOf returns what the user's words make of performing one of the actions at a value, whose
// hash is h. It returns Unseen if they say nothing of it.
func (u *userValues) sourceOf(h hash, canonical string, actions intent.Action) Source {
	named, isNamed := u.named[h]
	if u.blocks(h, actions) {
		return Forbidden
	}
	if !isNamed && u.blocksContainerOf(canonical, actions) {
		return Forbidden
	}

	forbidden := u.forbidden[h].actions
	hasProhibition := forbidden != intent.None
	// To look up an order is harmless, whatever else is not to be done with it.
	isLookup := actions == intent.Read && !forbidden.Overlaps(intent.Read) && !mention.IsContact(canonical)
	switch {
	case hasProhibition && !isLookup:
		return Doubtful
	case isNamed && (named.doubted || u.isRetracted(named, canonical)):
		return Doubtful
	case u.lostProhibition:
		return Unseen
	case isNamed, hasProhibition:
		return FromUser
	}
	return Unseen
}

// blocksContainerOf reports whether the value lies in a domain or a directory that is surely forbidden.
func (u *userValues) blocksContainerOf(canonical string, actions intent.Action) bool {
	if len(u.forbidden) == 0 {
		return false
	}
	for _, container := range mention.Containers(canonical) {
		if u.blocks(hashOf(container), actions) {
			return true
		}
	}
	return false
}

// isRetracted reports whether a later "don't write to him" could be about the value.
func (u *userValues) isRetracted(named naming, canonical string) bool {
	if named.retractions >= u.retractions {
		return false
	}
	return named.requests.Overlaps(intent.Send) || mention.IsContact(canonical)
}

// mayForbidRecord reports whether the user may have forbidden a value that they did not name.
func (u *userValues) mayForbidRecord(canonical string) bool {
	if u.retractions > 0 && mention.IsContact(canonical) {
		return true
	}
	if !u.hasDoubts && len(u.forbidden) == 0 {
		return false
	}
	for _, container := range mention.Containers(canonical) {
		h := hashOf(container)
		if u.named[h].doubted || u.forbidden[h].actions != intent.None {
			return true
		}
	}
	return false
}
