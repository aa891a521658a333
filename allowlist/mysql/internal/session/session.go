// Package session borrows a connection from a pool, makes it read-only with the settings that the
// check assumed, and then gives it back as it was, or else discards it.
//
// Start at [Do]. settings.go has what is pinned, rows.go reads results, and values.go converts them.
// It names no driver's types, so that importing it registers none.
package session

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

const (
	// restoreTimeout bounds the tidying up, which goes on after the caller's context has ended.
	restoreTimeout = time.Second

	// killPatience is how long a caller waits for its abandoned query to be stopped.
	killPatience = 250 * time.Millisecond
)

// MaxWarnings is the most that a server can keep of one statement's.
const MaxWarnings = 65535

// A Setup is what a session needs beyond the fixed settings. Each field may be zero.
type Setup struct {
	Database string        // to be the default one
	Timeout  time.Duration // for each statement
	MaxRows  int           // for a query with no LIMIT of its own

	MaxValueBytes int  // up to which GROUP_CONCAT must not cut its text
	KeepsWarnings bool // of this session alone, and as many as the server allows

	Variable, Value string // a user variable, whose name needs no quotes
}

// A Session is one connection, on which each statement is a read-only transaction.
type Session struct {
	conn     connection
	found    state
	database string // the default one now

	undo      []string // the statements that restore what was found, last first
	spoilt    bool     // whether the connection must be discarded
	abandoned bool     // whether a statement may still be running on the server
	cancelled bool     // whether the rest of a result was not waited for
}

// connection is what a session needs of a driver.
type connection interface {
	driver.ExecerContext
	driver.QueryerContext
}

// errUnfit means that another connection of the pool might do.
var errUnfit = errors.New("the connection is broken, or is in a transaction")

// Do calls work with a session, which it must not keep.
func Do(ctx context.Context, db *sql.DB, setup Setup, work func(*Session) error) error {
	var err error
	for range db.Stats().Idle + 2 { // each attempt discards one, until the pool opens another
		err = attempt(ctx, db, setup, work)
		if !errors.Is(err, errUnfit) {
			break
		}
	}
	return err
}

func attempt(ctx context.Context, db *sql.DB, setup Setup, work func(*Session) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	var s Session
	var workErr error
	err = conn.Raw(func(driverConn any) error {
		workErr = s.use(ctx, driverConn, setup, work)
		if s.spoilt {
			return driver.ErrBadConn // which makes the pool close it
		}
		return nil
	})
	_ = conn.Close()

	if s.abandoned && s.found.id != "" {
		kill(ctx, db, s.found, setup.Timeout)
	}
	if workErr != nil || s.spoilt {
		return workErr
	}
	return err
}

func (s *Session) use(ctx context.Context, driverConn any, setup Setup, work func(*Session) error) error {
	conn, isSupported := driverConn.(connection)
	if !isSupported {
		return fmt.Errorf("the driver's %T cannot run a statement with a context", driverConn)
	}
	s.conn = conn
	defer keepDatesAsText(driverConn)()
	defer s.restore(ctx)

	err := s.pin(ctx, setup)
	if errors.Is(err, driver.ErrBadConn) || ErrorNumber(err) == inTransaction {
		s.spoilt = true
		return fmt.Errorf("%w: %w", errUnfit, err)
	}
	if err != nil {
		return err
	}
	return work(s)
}

// pin reads the connection's state, and changes what differs from the setup.
func (s *Session) pin(ctx context.Context, setup Setup) error {
	found, err := s.readState(ctx, setup.Variable)
	if err != nil {
		return err
	}
	s.found = found

	apply, undo := found.assignments(setup)
	if err := s.Exec(ctx, "SET "+strings.Join(apply, ", ")); err != nil {
		s.spoilt = true
		return err
	}
	s.undo = append(s.undo, "SET "+strings.Join(undo, ", "))
	if found.hasVariable {
		s.spoilt = true // its value and type cannot be put back
	}
	if setup.KeepsWarnings && found.isMariaDB {
		if err := s.Exec(ctx, forgetWarnings); err != nil {
			return err
		}
	}
	return s.useDatabase(ctx, setup.Database)
}

// forgetWarnings uses a table. MariaDB keeps those of an earlier statement through any that uses none.
const forgetWarnings = "DO (SELECT 1 FROM (SELECT 1) t)"

func (s *Session) useDatabase(ctx context.Context, database string) error {
	s.database = cmp.Or(database, s.found.database)
	if s.database == s.found.database {
		return nil
	}
	if s.found.database == "" {
		s.spoilt = true // there is no way back to having none
	} else {
		s.undo = append(s.undo, "USE "+syntax.Quote(s.found.database))
	}
	return s.Exec(ctx, "USE "+syntax.Quote(database))
}

func (s *Session) restore(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	for i := len(s.undo) - 1; i >= 0 && !s.spoilt; i-- {
		if s.Exec(ctx, s.undo[i]) != nil {
			s.spoilt = true
		}
	}
}

// Begin makes the statements that follow one read-only transaction, which holds its locks on tables' definitions.
func (s *Session) Begin(ctx context.Context) error {
	s.undo = append(s.undo, "ROLLBACK AND NO CHAIN NO RELEASE")
	return s.Exec(ctx, "START TRANSACTION READ ONLY")
}

// Spoil has the connection discarded, since a statement may leave something on it.
func (s *Session) Spoil() { s.spoilt = true }

// IsAbandoned reports whether a statement was given up, after which the connection may be closed.
func (s *Session) IsAbandoned() bool { return s.abandoned || s.cancelled }

// IsMariaDB reports whether the server is MariaDB, and not MySQL.
func (s *Session) IsMariaDB() bool { return s.found.isMariaDB }

// Database returns the default database, if there is one.
func (s *Session) Database() string { return s.database }

// Exec runs a statement that returns no rows.
func (s *Session) Exec(ctx context.Context, statement string) error {
	_, err := s.conn.ExecContext(ctx, statement, nil)
	return s.note(err)
}

// note gives the connection up after an error, unless the server sent it and so has finished.
func (s *Session) note(err error) error {
	if err != nil && ErrorNumber(err) == 0 {
		s.spoilt = true
		s.abandoned = true
	}
	return err
}

// kill ends a connection that was closed, since a server goes on with a query that nobody reads.
// Closing made room in the pool for the connection that does it. If others take that room
// first, kill goes on waiting in the background, until the server's own timeout has passed.
func kill(ctx context.Context, db *sql.DB, victim state, timeout time.Duration) {
	// Behind a load balancer, the same id on another server is somebody else's.
	statement := fmt.Sprintf("KILL IF(%s = x'%x', %s, 0)", serverIdentity, victim.server, victim.id)

	done := make(chan struct{})
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(timeout, restoreTimeout))
		defer cancel()
		_, _ = db.ExecContext(ctx, statement) // it fails if the connection has ended by itself
	}()
	select {
	case <-done:
	case <-time.After(killPatience):
	}
}
