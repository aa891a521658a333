package batch

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	txIdle   = 'I' // the status of a connection that is in no transaction
	txFailed = 'E' // and of one whose transaction has had an error

	maxRollbackTime = time.Second
	cancelInterval  = time.Second
)

var (
	begin    = Statement{SQL: "BEGIN READ ONLY"}
	rollback = Statement{SQL: "ROLLBACK"}
)

// runPipeline sends the whole transaction at once. It goes beneath pgx's exec modes and caches.
func runPipeline(ctx context.Context, conn *pgx.Conn, batch Batch, keep func([]any) bool) ([]string, error) {
	wire := conn.PgConn()
	defer leaveTransaction(ctx, wire)
	if batch.MaxRowBytes > 0 {
		wire.Frontend().SetMaxBodyLen(batch.MaxRowBytes)
		defer wire.Frontend().SetMaxBodyLen(conn.Config().MaxProtocolMessageBodyLen)
	}
	return attempt(batch, func(batch Batch) ([]string, error) {
		return exchange(ctx, wire, batch, keep)
	})
}

// opening returns the statements that go ahead of a batch's query.
func opening(wire *pgconn.PgConn, batch Batch) []Statement {
	var statements []Statement
	if wire.TxStatus() == txFailed { // by an earlier attempt
		statements = append(statements, rollback)
	}
	statements = append(statements, begin)
	hasISODates := strings.HasPrefix(wire.ParameterStatus(isoDates.Name), isoDates.Value) // the server reports each change
	for _, setting := range batch.Settings {
		if setting == isoDates && hasISODates {
			continue
		}
		// SET needs no plan, so it costs less than set_config.
		statements = append(statements, Statement{SQL: "SET LOCAL " + setting.Name + " = " + setting.Value})
	}
	return append(statements, batch.Setup...)
}

// exchange is one round trip.
func exchange(ctx context.Context, wire *pgconn.PgConn, batch Batch, keep func([]any) bool) ([]string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	setup := opening(wire, batch)
	pipeline := wire.StartPipeline(ctx)
	defer pipeline.Close() // leaveTransaction sees to a connection on which the rest failed
	for _, statement := range setup {
		send(pipeline, statement)
	}
	send(pipeline, batch.Query)
	send(pipeline, rollback)
	if err := pipeline.Sync(); err != nil {
		return nil, err
	}

	for range setup {
		if err := skipResult(pipeline); err != nil {
			return nil, setupError{err}
		}
	}
	result, err := nextResult(pipeline)
	if err != nil {
		return nil, err
	}
	return readResult(result, keep, cancel)
}

func send(pipeline *pgconn.Pipeline, statement Statement) {
	args := make([][]byte, len(statement.Args))
	for i, arg := range statement.Args {
		args[i] = []byte(arg)
	}
	pipeline.SendQueryParams(statement.SQL, args, nil, nil, nil)
}

func nextResult(pipeline *pgconn.Pipeline) (*pgconn.ResultReader, error) {
	next, err := pipeline.GetResults()
	if err != nil {
		return nil, err
	}
	result, ok := next.(*pgconn.ResultReader)
	if !ok {
		return nil, fmt.Errorf("the server answered a statement with %T", next)
	}
	return result, nil
}

// skipResult returns the error of the next statement, whose rows nobody wants.
func skipResult(pipeline *pgconn.Pipeline) error {
	result, err := nextResult(pipeline)
	if err != nil {
		return err
	}
	_, err = result.Close()
	return err
}

// readResult passes rows to keep, and returns the names of the columns. cancel stops the query.
func readResult(result *pgconn.ResultReader, keep func([]any) bool, cancel func()) ([]string, error) {
	fields := result.FieldDescriptions()
	columns := make([]string, len(fields))
	for i, field := range fields {
		columns[i] = field.Name
	}
	for result.NextRow() {
		row := make([]any, len(fields))
		for i, text := range result.Values() {
			row[i] = decode(fields[i].DataTypeOID, text)
		}
		if !keep(row) {
			drain(result, cancel)
			return columns, nil
		}
	}
	_, err := result.Close()
	return columns, err
}

// drain discards the rest of a result. An error among those rows does not affect the ones that were kept.
func drain(result *pgconn.ResultReader, cancel func()) {
	timer := time.AfterFunc(maxDrainTime, cancel)
	defer timer.Stop()
	size := 0
	for size <= maxDrainBytes && result.NextRow() {
		for _, text := range result.Values() {
			size += len(text)
		}
	}
	if size > maxDrainBytes {
		cancel()
	}
	_, _ = result.Close()
}

// leaveTransaction rolls back after an error, which makes the server skip the batch's own ROLLBACK.
// If the connection is lost instead, it makes sure that the query stops.
func leaveTransaction(ctx context.Context, wire *pgconn.PgConn) {
	if wire.IsClosed() {
		go repeatCancel(context.WithoutCancel(ctx), wire)
		return
	}
	if wire.TxStatus() == txIdle {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxRollbackTime)
	defer cancel()
	err := wire.Exec(ctx, rollback.SQL).Close()
	if err != nil { // the pool must not get back a connection that is still in the transaction
		_ = wire.Close(ctx)
	}
}

// repeatCancel asks the server to cancel the query of a connection that pgx is closing, until
// the server hangs up or pgx stops waiting for that. pgx asks only once, and the server ignores
// a request that arrives between two messages of a batch.
func repeatCancel(ctx context.Context, wire *pgconn.PgConn) {
	for {
		select {
		case <-wire.CleanupDone():
			return
		case <-time.After(cancelInterval):
		}
		attempt, cancel := context.WithTimeout(ctx, cancelInterval)
		_ = wire.CancelRequest(attempt) // statement_timeout remains if every attempt fails
		cancel()
	}
}
