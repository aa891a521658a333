// Package redisstore keeps a gate's budgets and approvals in Redis or Valkey, for replicas
// to share.
//
//	g, err := gate.New(policy, tools, gate.WithStore(redisstore.New(client, "shop")))
//
// A lost write is a fresh budget, or an approval that works twice. So the store fails, and
// names the setting, unless the server has these and no replica that could take over:
//
//	appendonly yes
//	appendfsync always
//	no-appendfsync-on-rewrite no
//	maxmemory-policy noeviction
//
// Its user needs CONFIG GET, ROLE and INFO. [WithUnsafeDataLoss] accepts any other server.
package redisstore

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed" // for the scripts
	"encoding/hex"
	"errors"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/contain"
)

// receiptTTL is how long a request can be repeated or withdrawn.
const receiptTTL = 10 * time.Minute

// noClaim is the index that Apply returns when no claim is at fault.
const noClaim = -1

// The refusals of apply.lua. Its other results are those of Apply.
const (
	shareFull     = -2
	evicted       = -3
	notPersistent = -4
)

var (
	//go:embed counters.lua
	countersSource string
	//go:embed apply.lua
	applySource string
	//go:embed withdraw.lua
	withdrawSource string
	//go:embed notes.lua
	notesSource string

	applyScript    = redis.NewScript(countersSource + applySource)
	withdrawScript = redis.NewScript(countersSource + withdrawSource)
	notesScript    = redis.NewScript(notesSource)
)

type store struct {
	client      redis.Scripter
	prefix      string
	acceptsLoss bool

	lastPassed atomic.Pointer[time.Time] // when the server last passed checkDurability
	unanswered unanswered
}

// An Option changes how the store works.
type Option struct{ apply func(*store) }

// WithUnsafeDataLoss accepts a server that can lose writes, or whose settings cannot be read,
// as is usual for a managed one. After a crash or a failover, budgets may then start afresh,
// and an approval may work twice. The store still fails once it sees that keys were evicted.
func WithUnsafeDataLoss() Option { return Option{func(s *store) { s.acceptsLoss = true }} }

// New returns a store whose keys start with "sinksafe:1:{ns-NAMESPACE}:", and so are in one
// slot of a cluster. Gates with the same namespace share their state. Keys hold hashes and
// counts. The exception is a suspended call, which is kept whole, with its arguments, until it
// expires or ten minutes after its answer. To check the server at start-up, call Apply with no claims.
//
// A principal's claims are refused while their keys take as much memory as the server has
// free, or number 5 million. A request whose reply is lost counts once if the client sends
// it again, and is withdrawn otherwise.
func New(client redis.Scripter, namespace string, opts ...Option) gate.Store {
	s := &store{client: client, prefix: "sinksafe:1:{ns-" + namespace + "}:"}
	for _, opt := range opts {
		opt.apply(s)
	}
	return s
}

// Apply implements [gate.Store]. It returns when ctx ends, even if the client lacks ContextTimeoutEnabled.
func (s *store) Apply(ctx context.Context, claims []gate.Claim) (int, error) {
	if err := s.prepare(ctx); err != nil {
		return noClaim, err
	}
	req := s.newRequest(claims)
	verdict, err := s.run(ctx, applyScript, req)
	if err != nil {
		s.abandon(ctx, req)
		return noClaim, err
	}
	switch verdict {
	case shareFull:
		return noClaim, errors.New("redisstore: the principal's share of the server's memory is full")
	case evicted:
		return noClaim, errors.New("redisstore: the server has evicted keys, and so perhaps budgets; set maxmemory-policy to noeviction")
	case notPersistent:
		return noClaim, wrongSetting("appendonly", "yes")
	}
	return verdict, nil
}

// Notes implements [gate.NoteStore].
func (s *store) Notes(ctx context.Context) ([]string, error) {
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	return contain.Until(ctx, func() ([]string, error) {
		return notesScript.Run(ctx, s.client, []string{s.notedKey()}).StringSlice()
	})
}

// notedKey names the index of the counters that have notes.
func (s *store) notedKey() string { return s.prefix + "noted" }

// prepare does what must come before a new request.
func (s *store) prepare(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.checkDurability(ctx); err != nil {
		return err
	}
	return s.withdrawAbandoned(ctx)
}

// A request is the keys and arguments of a script, as counters.lua reads them.
type request struct {
	keys []string
	args []any
}

func (s *store) newRequest(claims []gate.Claim) *request {
	req := &request{
		keys: []string{s.prefix + "receipt:" + rand.Text(), s.notedKey()},
		args: []any{receiptTTL.Milliseconds(), !s.acceptsLoss},
	}
	for _, c := range claims {
		owner := sha256.Sum256([]byte(c.Owner))
		counterKey := s.prefix + c.Key
		shareKey := s.prefix + "share:" + hex.EncodeToString(owner[:])
		ttl := max(c.TTL.Milliseconds(), 1) // Redis refuses zero
		req.keys = append(req.keys, counterKey, shareKey)
		req.args = append(req.args, c.Amount, c.Min, c.Max, ttl, c.Note)
	}
	return req
}

func (s *store) run(ctx context.Context, script *redis.Script, req *request) (int, error) {
	return contain.Until(ctx, func() (int, error) {
		return script.Run(ctx, s.client, req.keys, req.args...).Int()
	})
}
