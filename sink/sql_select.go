package sink

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// WithMaxRows replaces the limit of 10,000 rows from one Select.
func WithMaxRows(n int) SQLOption {
	return sqlOption(func(s *SQL) { setLimit(&s.maxRows, min(n, 1<<29)) })
}

// WithMaxResultBytes replaces the limit of 4 MiB on the values from one Select.
func WithMaxResultBytes(n int) SQLOption {
	return sqlOption(func(s *SQL) { setLimit(&s.maxBytes, min(n, 1<<29)) })
}

// AllowSelect permits Select on the queries of t, unless t has tenants.
func (s *SQL) AllowSelect(t allowlist.Tables) capability.Permit {
	return capability.NewPermit(s.core, "sql.select", t)
}

// AllowTenantSelect permits Select on the queries of t, which must have been made
// with allowlist.WithTenant, and has them run for this tenant. A grant that names
// two tenants for one policy allows neither until it is narrowed.
func (s *SQL) AllowTenantSelect(t allowlist.Tables, tenant string) capability.Permit {
	return s.AllowSelect(t).ForTenant(tenant)
}

// A Result is what a query returned, ready to marshal. It is as untrusted as
// anything else that the model reads.
type Result struct {
	Columns []string `json:"columns"`
	// Each value is nil, a bool, an int64, a finite float64, a string, a []byte or a
	// time.Time, which is a timestamptz in the session's zone. What none of the others
	// holds exactly, such as a decimal, a date or a timestamp with no zone, is a string.
	Rows [][]any `json:"rows"`
	// Truncated reports that there were more rows than the limits allow.
	Truncated bool `json:"truncated"`
}

// Select runs a model's query as one read-only statement, on a connection of its
// own from a *sql.DB, and leaves nothing on that connection.
//
// Every error is fit to show the model. A mistake that the database found is a
// Rejection, and so is one value that is far over the limit.
func (s *SQL) Select(ctx context.Context, g capability.Grant, query allowlist.Select) (Result, error) {
	tables := query.Policy()
	c := call{s.core, g, s.AllowSelect(tables), refuse.Clip(query.String(), 4096)}
	var tenant string
	if tables.ByTenant() {
		if tenant = g.Tenant(c.permit); tenant != "" {
			c.permit = c.permit.ForTenant(tenant)
		}
	}
	return run(ctx, c, func() (Result, error) {
		if tables.ByTenant() && tenant == "" {
			r := refuse.New(sinksafe.CodeNotGranted, "this conversation has no tenant; do not retry")
			r.Detail = "a policy with tenants needs one permit from AllowTenantSelect"
			return Result{}, r
		}
		db, ok := s.db.(*sql.DB)
		if !ok {
			return Result{}, errors.New("sink: Select needs a *sql.DB, since it makes its own transaction")
		}
		return s.collect(ctx, db, tables.Engine(), allowlist.Run{
			Query: query.String(), Tenant: tenant, MaxRows: s.maxRows, MaxBytes: s.maxBytes, Timeout: s.core.timeout,
		})
	})
}

func (s *SQL) collect(ctx context.Context, db *sql.DB, engine allowlist.Engine, r allowlist.Run) (Result, error) {
	// The engine's own timeout comes first, since that keeps the connection usable.
	ctx, cancel := context.WithDeadline(ctx, time.Now().Add(r.Timeout).Add(time.Second))
	defer cancel()
	result, size := Result{Rows: [][]any{}}, 0
	columns, err := engine.Run(ctx, db, r, func(row []any) bool {
		for i, value := range row {
			row[i] = marshalable(value)
			size += sizeOf(row[i])
		}
		result.Truncated = len(result.Rows) == r.MaxRows || size > r.MaxBytes
		if !result.Truncated {
			result.Rows = append(result.Rows, row)
		}
		return !result.Truncated
	})
	err = interrupted(ctx, err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Result{}, &plainError{"the query took too long; make it read fewer rows", err}
	case sinksafe.Code(err) != "":
		return Result{}, err
	case errors.Is(err, context.Canceled):
		return Result{}, &plainError{"the query was cancelled", err}
	case err != nil:
		return Result{}, &plainError{"the database could not run the query", err}
	}
	result.Columns = columns
	return result, nil
}

// marshalable turns what package json would refuse into text, and keeps empty bytes from null.
func marshalable(value any) any {
	switch v := value.(type) {
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return strconv.FormatFloat(v, 'g', -1, 64)
		}
	case []byte:
		if v == nil {
			return []byte{}
		}
	case time.Time:
		if v.Year() < 0 || v.Year() > 9999 {
			return v.Format(time.RFC3339Nano)
		}
	}
	return value
}

// sizeOf counts at least 8 bytes, so that the limit bounds the number of values too.
func sizeOf(value any) int {
	switch v := value.(type) {
	case string:
		return max(len(v), 8)
	case []byte:
		return max(len(v), 8)
	}
	return 8
}
