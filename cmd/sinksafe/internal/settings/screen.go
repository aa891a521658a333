package settings

import (
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/screen"
)

// A Screen says how results are screened.
type Screen struct {
	Rules screen.Rules
	// ChecksInput says that the file has an input section. A result is the model's input.
	ChecksInput bool
}

// screen adds the gateway's own secrets to what is masked.
func (r *reader) screen(written *data.Value, content []byte) *Screen {
	if written == nil || r.Err != nil {
		return nil
	}
	var own []screen.Setting
	for _, s := range r.ownSecrets {
		if len(s.value) >= minTokenLength {
			own = append(own, screen.WithValue("gateway_secret", s.value, screen.Mask))
		}
	}
	rules, err := screen.ParseEmbeddedRules(content, written.Key, own...)
	if err != nil {
		r.Err = InFile(r.path, err)
	}
	return &Screen{Rules: rules, ChecksInput: written.Get("input") != nil}
}
