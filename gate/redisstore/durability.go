package redisstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sinksafe/sinksafe/internal/contain"
)

// recheckInterval is how long a server's settings are taken to hold. A script cannot read them.
const recheckInterval = time.Second

// persistence is what makes a server write each change to disk before it answers.
var persistence = []struct{ name, value string }{
	{"appendonly", "yes"},
	{"appendfsync", "always"},
	{"no-appendfsync-on-rewrite", "no"},
}

// A server is a client of the one server that holds the keys.
type server interface {
	ConfigGet(ctx context.Context, pattern string) *redis.MapStringStringCmd
	Do(ctx context.Context, args ...any) *redis.Cmd
}

// checkDurability returns an error unless the server can promise that what is spent stays spent.
func (s *store) checkDurability(ctx context.Context) error {
	lastPassed := s.lastPassed.Load()
	passedRecently := lastPassed != nil && time.Since(*lastPassed) < recheckInterval
	if s.acceptsLoss || passedRecently {
		return nil
	}
	started := time.Now()
	_, err := contain.Until(ctx, func() (struct{}, error) {
		return struct{}{}, s.checkServer(ctx)
	})
	if err != nil {
		return err
	}
	s.lastPassed.Store(&started)
	return nil
}

func (s *store) checkServer(ctx context.Context) error {
	holder, err := s.keyServer(ctx)
	if err != nil {
		return err
	}
	if err := checkSettings(ctx, holder); err != nil {
		return err
	}
	return checkNoReplica(ctx, holder)
}

// keyServer returns the server that holds the keys.
func (s *store) keyServer(ctx context.Context) (server, error) {
	switch client := s.client.(type) {
	case *redis.ClusterClient:
		return client.MasterForKey(ctx, s.prefix)
	case *redis.Ring:
		return nil, mayLose("a Ring starts afresh on another shard when one is down; use a client of one server")
	case server:
		return client, nil
	}
	return nil, mayLose("the client, a %T, has no CONFIG GET to read the server's settings with", s.client)
}

func checkSettings(ctx context.Context, holder server) error {
	settings := map[string]string{}
	for _, pattern := range []string{"*append*", "maxmemory*"} { // Redis 6 takes one at a time
		found, err := holder.ConfigGet(ctx, pattern).Result()
		if err != nil {
			return unreadable("CONFIG GET", err)
		}
		maps.Copy(settings, found)
	}
	for _, needed := range persistence {
		if settings[needed.name] != needed.value {
			return wrongSetting(needed.name, needed.value)
		}
	}
	hasMemoryLimit := settings["maxmemory"] != "0"
	if hasMemoryLimit && settings["maxmemory-policy"] != "noeviction" {
		return wrongSetting("maxmemory-policy", "noeviction")
	}
	return nil
}

// checkNoReplica refuses a primary with replicas. They are written to after the reply, and even
// WAIT does not decide which of them takes over.
func checkNoReplica(ctx context.Context, holder server) error {
	role, err := holder.Do(ctx, "ROLE").Slice()
	if err != nil {
		return unreadable("ROLE", err)
	}
	const fieldsOfAPrimary = 3 // "master", its offset, and its replicas
	if len(role) != fieldsOfAPrimary {
		return errors.New("redisstore: the server is not a primary")
	}
	replicas, _ := role[fieldsOfAPrimary-1].([]any)
	if len(replicas) > 0 {
		return mayLose("the server has a replica, which may lack the last writes when it takes over; give the gate a server with none")
	}
	return nil
}

// unreadable tells a server that will not answer the command from one that is down or starting.
func unreadable(command string, err error) error {
	if redis.HasErrorPrefix(err, "NOPERM") || redis.HasErrorPrefix(err, "unknown") {
		return mayLose("the server refuses %s (%v), so its appendonly, appendfsync and replicas cannot be checked; allow that command", command, err)
	}
	return fmt.Errorf("redisstore: %s: %w", command, err)
}

func wrongSetting(name, value string) error {
	return mayLose("the server can forget what was spent; set %s to %s", name, value)
}

// mayLose returns the error for a server that is not known to keep every write.
func mayLose(format string, args ...any) error {
	return fmt.Errorf("redisstore: %s, or accept the risk with WithUnsafeDataLoss", fmt.Sprintf(format, args...))
}
