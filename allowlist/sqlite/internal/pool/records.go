package pool

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"time"
)

// A Record is a row of one of this library's own queries.
type Record []any

// Text returns a value as text. It is empty for null.
func (r Record) Text(i int) string {
	switch value := r[i].(type) {
	case string:
		return value
	case []byte:
		return string(value)
	case time.Time: // some drivers take any text that looks like a time for one
		return value.Format(time.RFC3339Nano)
	}
	return ""
}

// Int returns an integer. It is zero for any other value.
func (r Record) Int(i int) int {
	value, _ := r[i].(int64)
	return int(value)
}

// Read returns the next row, or [io.EOF].
func Read(rows Rows) (Record, error) {
	record := make(Record, rows.Width())
	return record, rows.Next(record, math.MaxInt)
}

// ReadAll runs one of this library's own statements, and returns its rows.
func (c *Conn) ReadAll(ctx context.Context, query string) ([]Record, error) {
	rows, err := c.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var records []Record
	for {
		record, err := Read(rows)
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
}

// ParsesTimes reports whether the driver takes text for a time even where no column is declared as one.
func (c *Conn) ParsesTimes(ctx context.Context) (bool, error) {
	records, err := c.ReadAll(ctx, "SELECT '2026-01-02T03:04:05Z' UNION ALL SELECT '2026-01-02 03:04:05'")
	isTime := func(record Record) bool {
		_, isText := record[0].(string)
		return !isText
	}
	return slices.ContainsFunc(records, isTime), err
}
