package workspace

import (
	"sync/atomic"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A quota refuses more than a limit in all. It is safe for concurrent use.
type quota struct {
	limit   int64
	refusal string // a format for the limit
	used    atomic.Int64
}

func (q *quota) take(n int64) error {
	if n > q.limit || q.used.Add(n) > q.limit {
		return refuse.New(sinksafe.CodeTooLarge, q.refusal, q.limit)
	}
	return nil
}

// count is take for [fsroot.ListAll].
func (q *quota) count(entries int) error { return q.take(int64(entries)) }

func entryQuota(limit int) *quota {
	return &quota{limit: int64(limit), refusal: "the folder is over the limit of %d entries"}
}

func byteQuota(limit int64) *quota {
	return &quota{limit: limit, refusal: "the folder is over the limit of %d bytes"}
}

func changeQuota(limit int64) *quota {
	return &quota{limit: limit, refusal: "the changed files are over the limit of %d bytes; remove those that are not wanted, or list them in .gitignore"}
}

func changeCountQuota(limit int) *quota {
	return &quota{limit: int64(limit), refusal: "more than %d files have changed; remove those that are not wanted, or list them in .gitignore"}
}
