package session

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// drainPatience is how long the rest of a cut result may take, before its connection is given up.
// The protocol has no way to stop a result, and a short rest costs less than a new connection.
const drainPatience = 50 * time.Millisecond

// Query passes each row to keep, which takes ownership of it, until keep returns false.
// A query that is cut short or cancelled is stopped on the server.
func (s *Session) Query(ctx context.Context, query string, maxRowBytes int, keep func(row []any) bool) (columns []string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := s.conn.QueryContext(ctx, query, nil)
	if err != nil {
		return nil, s.note(err)
	}
	defer func() { _ = s.note(rows.Close()) }()

	columns = rows.Columns()
	types := columnTypes(rows, len(columns))
	values := make([]driver.Value, len(columns))
	for {
		err := rows.Next(values)
		if errors.Is(err, io.EOF) {
			return columns, nil
		}
		if err != nil {
			return nil, s.note(err)
		}
		if sizeOf(values) > maxRowBytes {
			s.spoilt = true // the driver would keep its large buffer
			s.drain(rows, values, cancel)
			return nil, dialect.HugeValue()
		}
		if !keep(convertRow(types, values)) {
			s.drain(rows, values, cancel)
			return columns, nil
		}
	}
}

func sizeOf(values []driver.Value) int {
	size := 0
	for _, value := range values {
		if text, isText := value.([]byte); isText {
			size += len(text)
		}
	}
	return size
}

// drain reads the rest of a result, or else cancels it, which has the driver close the connection.
func (s *Session) drain(rows driver.Rows, values []driver.Value, cancel context.CancelFunc) {
	timer := time.AfterFunc(drainPatience, cancel)
	var err error
	for err == nil {
		err = rows.Next(values)
	}
	if !timer.Stop() {
		s.cancelled = true
		s.spoilt = true
	}
	if !errors.Is(err, io.EOF) {
		_ = s.note(err)
	}
}

// Texts returns all the rows of a query as text, with NULL as the empty string.
func (s *Session) Texts(ctx context.Context, query string) ([][]string, error) {
	var all [][]string
	_, err := s.Query(ctx, query, math.MaxInt, func(row []any) bool {
		texts := make([]string, len(row))
		for i, value := range row {
			texts[i] = asText(value)
		}
		all = append(all, texts)
		return true
	})
	return all, err
}

func asText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []byte:
		return string(value)
	}
	return fmt.Sprint(value)
}
