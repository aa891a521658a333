package gateway

import (
	"cmp"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxSessions is how many one token keeps. Many clients leave without ending theirs, so a further
// one is not refused, but takes the place of the one that has been idle longest.
const maxSessions = 1000

// clients has the sessions of each token.
type clients struct {
	gateway *gateway

	mu      sync.Mutex
	byToken map[tokenID]*client
}

type client struct {
	sessions []*session
	shared   *session // the one conversation of all its requests that have no session, or nil
}

func (c *clients) of(id tokenID) *client {
	if c.byToken[id] == nil {
		c.byToken[id] = new(client)
	}
	return c.byToken[id]
}

// newSession returns the server for a session that a request opens.
func (c *clients) newSession(req *http.Request) *mcp.Server {
	id := tokenOf(req)
	opened := c.gateway.newSession(id.identity)

	c.mu.Lock()
	defer c.mu.Unlock()
	owner := c.of(id)
	owner.sessions = slices.DeleteFunc(owner.sessions, (*session).isForgettable)
	if len(owner.sessions) >= maxSessions {
		owner.makeRoom()
	}
	owner.sessions = append(owner.sessions, opened)
	return opened.server
}

// makeRoom forgets the oldest session that has ended, or else ends the one that has been idle longest.
func (c *client) makeRoom() {
	i := slices.IndexFunc(c.sessions, (*session).hasEnded)
	if i < 0 {
		byUse := func(a, b *session) int { return cmp.Compare(a.lastUsed.Load(), b.lastUsed.Load()) }
		i = slices.Index(c.sessions, slices.MinFunc(c.sessions, byUse))
	}
	for connection := range c.sessions[i].server.Sessions() {
		go connection.Close() // which waits for its calls
	}
	c.sessions = slices.Delete(c.sessions, i, i+1)
}

func (s *session) hasEnded() bool { return slices.Collect(s.server.Sessions()) == nil }

// isForgettable waits a minute, since a session that has yet to connect looks as if it had ended.
func (s *session) isForgettable() bool {
	return time.Since(time.Unix(0, s.lastUsed.Load())) > time.Minute && s.hasEnded()
}

// sharedSession returns the server for a request of a protocol that has no sessions.
func (c *clients) sharedSession(req *http.Request) *mcp.Server {
	id := tokenOf(req)
	c.mu.Lock()
	defer c.mu.Unlock()
	owner := c.of(id)
	if owner.shared == nil {
		owner.shared = c.gateway.newSession(id.identity)
	}
	return owner.shared.server
}
