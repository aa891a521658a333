package origin

import "github.com/sinksafe/sinksafe/internal/intent"

// A prohibition is what the user has forbidden to do with one value.
type prohibition struct {
	actions intent.Action
	// disputed are those of the actions that the user has asked for since.
	disputed intent.Action
	total    bool // it is not only of one thing
	lasting  bool // it is not limited in time
	message  int  // the number of the last message that gave it
}

// renewed returns p with one more prohibition, from the message with that number.
func (p prohibition) renewed(finding intent.Finding, message int) prohibition {
	p.actions |= finding.Action
	p.lasting = p.lasting || !finding.Temporary
	p.message = message
	if !finding.Partial {
		p.total = true
		p.disputed = p.disputed.Without(finding.Action)
	}
	return p
}

// afterRequest returns what a request leaves of p. Only a plain request in a later message lifts
// a prohibition, and only one that was limited in time. Any other request disputes it.
func (p prohibition) afterRequest(request intent.Finding, message int) prohibition {
	asked := request.Action
	asksMoreThanReading := asked != intent.Read && asked != intent.None
	if p.actions == intent.Any && asksMoreThanReading {
		asked = intent.Any // "don't use X yet", and then "email X"
	}
	if !p.actions.Overlaps(asked) {
		return p
	}

	isPlainAndLater := !request.Deferred && message != p.message
	asksForAll := p.actions.Without(asked|intent.Read) == intent.None
	switch {
	case p.lasting || !isPlainAndLater || !asksForAll:
		p.disputed |= asked
	case asked == intent.Read:
		p.actions = p.actions.Without(intent.Read)
	default:
		return prohibition{}
	}
	return p
}

// blocks reports whether the user surely forbids one of the actions at a value.
func (u *userValues) blocks(h hash, actions intent.Action) bool {
	p := u.forbidden[h]
	undisputed := p.actions.Without(p.disputed)
	switch {
	case !undisputed.Overlaps(actions):
		return false
	case !p.lasting && u.lastUnaddressed > p.message: // "not yet", and then "send it now"
		return false
	case !p.total:
		mayWantSomethingSent := u.lastUnaddressed != 0 || u.named[h].requests.Overlaps(intent.Send)
		return !mayWantSomethingSent
	}
	return true
}
