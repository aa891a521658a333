// Package capability holds the authority that a model cannot mint.
//
// Call [New] when a conversation begins, with permits chosen from who the user
// is and never from model output:
//
//	grant := capability.New(files.AllowRead(docs), web.AllowGet(help))
//	defer grant.Revoke()
//
// Every sink method takes the grant and checks it before any I/O.
package capability

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Grant is one conversation's set of permits. No method adds a permit or
// extends a deadline. Copies of a Grant are the same grant, and it is safe for
// concurrent use. The zero Grant allows nothing.
type Grant struct{ s *scope }

// A scope is the state that the copies of a Grant share.
type scope struct {
	parent   *scope    // of the grant that this one was made from, and ends with
	permits  permitSet // never written once the scope is shared
	expires  bool      // false if it has no deadline of its own
	deadline time.Time
	revoked  atomic.Bool
}

// New returns a grant of exactly these permits.
func New(permits ...Permit) Grant {
	return Grant{&scope{permits: newPermitSet(slices.Clone(permits))}}
}

// Narrow returns a grant for a sub-agent: those of the permits that g also
// holds. It ends when g does, and revoking it leaves g alone.
func (g Grant) Narrow(permits ...Permit) Grant {
	return g.childWith(g.heldOf(permits))
}

// heldOf returns a new list of those permits that g holds.
func (g Grant) heldOf(permits []Permit) []Permit {
	held := make([]Permit, 0, len(permits))
	for _, p := range permits {
		if g.holds(p) {
			held = append(held, p)
		}
	}
	return held
}

func (g Grant) childWith(permits []Permit) Grant {
	return Grant{&scope{parent: g.s, permits: newPermitSet(permits)}}
}

// For is like Narrow, for a tool that was declared before any tenant was known: where g holds one
// of the permits on behalf of a tenant, the result does too.
func (g Grant) For(permits ...Permit) Grant {
	held := g.heldOf(permits)
	for _, p := range permits {
		if tenant := g.Tenant(p); tenant != "" {
			held = append(held, p.ForTenant(tenant))
		}
	}
	return g.childWith(held)
}

// WithDeadline returns a grant of the same permits that expires at t, or when g
// ends if that is sooner. Revoking it leaves g alone.
func (g Grant) WithDeadline(t time.Time) Grant {
	if g.s == nil {
		return g
	}
	return Grant{&scope{parent: g.s, permits: g.s.permits, expires: true, deadline: t}}
}

// WithTimeout is WithDeadline(time.Now().Add(d)).
func (g Grant) WithTimeout(d time.Duration) Grant {
	return g.WithDeadline(time.Now().Add(d))
}

// Revoke ends g and every grant made from it. Sinks refuse from their next
// check on; to stop an effect that is under way, cancel its context as well.
func (g Grant) Revoke() {
	if g.s != nil {
		g.s.revoked.Store(true)
	}
}

// Check returns nil if g holds p and is still in force, and otherwise a
// [*sinksafe.Rejection]. A check that passes allocates nothing.
func (g Grant) Check(p Permit) error {
	if p == (Permit{}) {
		return refuse.Zero()
	}
	for s := g.s; s != nil; s = s.parent {
		if s.revoked.Load() {
			return refuse.New(sinksafe.CodeRevoked, "this conversation's access was withdrawn; do not retry")
		}
		if s.expires && time.Until(s.deadline) <= 0 {
			return refuse.New(sinksafe.CodeExpired, "this conversation's access has expired; do not retry")
		}
	}
	if !g.holds(p) {
		r := refuse.New(sinksafe.CodeNotGranted, "this conversation has no permit for this use of %s; do not retry", p.op)
		r.Detail = "a permit must come from the same sink value, operation and policy value as the call"
		return r
	}
	return nil
}

// Tenant is for authors of sinks. It returns the tenant for whom g holds p, or ""
// unless there is exactly one. It does not replace [Grant.Check].
func (g Grant) Tenant(p Permit) string {
	if g.s == nil {
		return ""
	}
	tenant := ""
	for _, held := range g.s.permits.list {
		isForATenant := held.tenant != "" && held == p.ForTenant(held.tenant)
		if !isForATenant {
			continue
		}
		if tenant != "" && tenant != held.tenant { // a second one
			return ""
		}
		tenant = held.tenant
	}
	return tenant
}

// holds reports whether g has p, be it in force or not.
func (g Grant) holds(p Permit) bool {
	if g.s == nil {
		return false
	}
	return g.s.permits.has(p)
}
