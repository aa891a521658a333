package provenance

import "github.com/sinksafe/sinksafe/internal/intent"

// A prohibition is what the user has forbidden to do with one value.
type prohibition struct {
	actions intent.Action
	// disputed are those of the actions that the user has asked for since.
	disputed intent.Action
	total    bool // it is not only of one thing
	lasting  bool // it is not limited in time
	message  int  // the number of the last that gave it
}

// renewed returns p with one more prohibition.
func (p prohibition) renewed(f intent.Finding, message int) prohibition {
	p.actions |= f.Action
	p.total = p.total || !f.Partial
	p.lasting = p.lasting || !f.Temporary
	p.message = message
	if !f.Partial {
		p.disputed &^= f.Action
	}
	return p
}

// after returns what a request leaves of p. Only a plain one in a later message lifts it, and only
// if it was limited in time.
func (p prohibition) after(f intent.Finding, message int) prohibition {
	asked := f.Action
	if p.actions == intent.Any && asked != intent.Read && asked != 0 {
		asked = intent.Any
	}
	switch {
	case p.actions&asked == 0:
	case p.lasting, f.Deferred, message == p.message, p.actions&^(asked|intent.Read) != 0:
		p.disputed |= asked
	case asked == intent.Read:
		p.actions &^= intent.Read
	default:
		return prohibition{}
	}
	return p
}

// blocks reports whether the user surely forbids one of the actions at a value.
func (u *userValues) blocks(k key, actions intent.Action) bool {
	p := u.forbidden[k]
	switch {
	case p.actions&^p.disputed&actions == 0:
		return false
	case !p.lasting && u.lastUnaddressed > p.message: // "not yet", and then "send it now"
		return false
	case !p.total: // something else may be meant to go there
		return u.lastUnaddressed == 0 && u.named[k].requests&intent.Send == 0
	}
	return true
}
