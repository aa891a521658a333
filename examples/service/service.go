package main

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"sync"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/screen"
	"github.com/sinksafe/sinksafe/sink"
)

// The caller runs the tool, so here it only gives back the arguments that were checked.
var refund = gate.Of(sink.NewTool("refund",
	schema.MustCompile([]byte(`{"type": "object", "properties": {"cents": {"type": "integer", "minimum": 1}}, "required": ["cents"]}`)),
	func(_ context.Context, arguments json.RawMessage) (json.RawMessage, error) { return arguments, nil },
), "")

type service struct {
	config    fs.FS
	screen    screen.Screen
	gate      *gate.Gate
	reloading sync.Mutex
}

func newService(config fs.FS, token string) (http.Handler, error) {
	s, mux := &service{config: config, gate: gate.Must(gate.Policy{}, []gate.Tool{refund})}, http.NewServeMux()
	mux.Handle("POST /input", route(s.input))
	mux.Handle("POST /output", route(s.output))
	mux.Handle("POST /tool-call", route(s.toolCall))
	mux.HandleFunc("POST /reload", func(w http.ResponseWriter, r *http.Request) {
		if token == "" || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			http.Error(w, "give RELOAD_TOKEN as the bearer token", http.StatusUnauthorized)
		} else if err := s.reload(); err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		}
	})
	// A web page must not reach it, also under a name that leads to loopback.
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host := (&url.URL{Host: r.Host}).Hostname(); host != "127.0.0.1" && host != "localhost" {
			http.Error(w, "use 127.0.0.1", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})), s.reload()
}

// reload changes nothing unless both files are good.
func (s *service) reload() error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	screenFile, screenErr := fs.ReadFile(s.config, "screen.yaml")
	policyFile, policyErr := fs.ReadFile(s.config, "policy.yaml")
	rules, err := screen.ParseRules(screenFile)
	if err = cmp.Or(screenErr, policyErr, err); err == nil {
		err = s.gate.Reload(gate.ParsePolicy(policyFile))
	}
	return s.screen.Reload(rules, err)
}

type verdict struct {
	Allowed   bool             `json:"allowed"`
	Code      string           `json:"code,omitempty"`
	Reason    string           `json:"reason,omitempty"`
	Text      *string          `json:"text,omitempty"`
	Arguments json.RawMessage  `json:"arguments,omitempty"`
	Findings  []screen.Finding `json:"findings,omitempty"`
}

func route[T any](check func(context.Context, T, *verdict) error) http.HandlerFunc {
	const maxBytes = 1 << 20
	requests := schema.MustFor[T](schema.WithMaxBytes(maxBytes))
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		body, readErr := io.ReadAll(io.LimitReader(r.Body, maxBytes+1))
		request, err := requests.Parse(body)
		v := verdict{Allowed: true}
		if err = cmp.Or(readErr, err); err != nil {
			w.WriteHeader(http.StatusBadRequest)
		} else {
			err = check(r.Context(), request.Value(), &v)
		}
		if err != nil {
			v = verdict{Code: sinksafe.Code(err), Reason: err.Error(), Findings: v.Findings}
		}
		_ = json.NewEncoder(w).Encode(v) // the caller has gone
	}
}

type text struct {
	Text string `json:"text" validate:"freetext"`
}

func (s *service) input(ctx context.Context, in text, v *verdict) (err error) {
	if v.Findings, err = s.screen.Rules().Check(ctx, in.Text); err != nil {
		return err
	}
	return s.output(ctx, in, v)
}

func (s *service) output(_ context.Context, in text, v *verdict) error {
	redacted, err := s.screen.Rules().Observed(func(f screen.Finding) { v.Findings = append(v.Findings, f) }).Redact(in.Text)
	v.Text = &redacted
	return err
}

type toolCall struct {
	Principal    string          `json:"principal" validate:"freetext,min=1"`
	Roles        []string        `json:"roles,omitempty" validate:"freetext"`
	Conversation string          `json:"conversation,omitempty" validate:"freetext"`
	ID           string          `json:"id,omitempty" validate:"freetext"`
	Name         string          `json:"name" validate:"freetext"`
	Arguments    json.RawMessage `json:"arguments,omitempty" validate:"freetext"`
}

func (s *service) toolCall(ctx context.Context, c toolCall, v *verdict) error {
	conv := s.gate.Begin(gate.Identity{Principal: c.Principal, Roles: c.Roles, Conversation: c.Conversation}, capability.New(refund.AllowCall()))
	result := s.gate.Call(ctx, conv, gate.Call{ID: c.ID, Name: c.Name, Arguments: c.Arguments})
	v.Arguments = json.RawMessage(result.Content)
	return result.Err
}
