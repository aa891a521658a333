package settings

import (
	"cmp"
	"path/filepath"

	"github.com/redis/go-redis/v9"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/screen"
)

// Audit says where the audit log is, and what it holds.
type Audit struct {
	Path           string
	OmitsArguments bool
	Masker         screen.Redactor // for the arguments
}

func (r *reader) audit(written *data.Value) Audit {
	audit := Audit{Path: filepath.Join(r.state, "audit.jsonl")}
	if written == nil {
		return audit
	}
	if written.Kind != data.Object {
		return Audit{Path: r.privatePath(written)}
	}
	r.Object(written, "file arguments")
	audit.Path = cmp.Or(r.privatePath(written.Get("file")), audit.Path)
	audit.OmitsArguments = r.Word(written.Get("arguments"), "masked", "omitted") == "omitted"
	return audit
}

// Redis is where replicas share their budgets.
type Redis struct {
	URL            string
	Namespace      string
	AllowsDataLoss bool
}

func (r *reader) redis(written *data.Value) *Redis {
	if written == nil {
		return nil
	}
	r.Object(written, "env! namespace unsafe_data_loss")
	store := &Redis{
		URL:            r.ownSecret(written.Get("env")),
		Namespace:      cmp.Or(r.text(written.Get("namespace")), "gateway"),
		AllowsDataLoss: r.isTrue(written.Get("unsafe_data_loss")),
	}
	// The error stays out, since it can quote the password.
	if _, err := redis.ParseURL(store.URL); err != nil && store.URL != "" {
		r.Fail(written.Get("env"), "the variable must hold a URL such as redis://localhost:6379")
	}
	return store
}
