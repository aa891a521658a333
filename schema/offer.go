package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/sinksafe/sinksafe/internal/export"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Request is the tools of one request to a provider, which may limit how much of them is strict.
// Make one for each request, such as &Request{Provider: Anthropic}.
type Request struct {
	Provider Provider
	spent    export.Cost
}

// An Offer is a tool's schema as one provider takes it.
type Offer struct {
	Schema json.RawMessage
	// Strict is the value for the provider's strict flag. Parse enforces the schema either way.
	Strict bool
	// WhyNotStrict names the place and the cause, if the provider has a strict mode and Strict is false.
	WhyNotStrict string
}

// Offer adds a tool to a request. It is strict if that mode can describe all of it, and the request
// has room. It fails only for what the provider takes in no form: arguments that are no object,
// or a key that Anthropic refuses.
func (s Schema[T]) Offer(r *Request) (Offer, error) {
	if s.r == nil {
		return Offer{}, refuse.Zero()
	}
	source := s.r.checker.Describe()
	provider, isRestricted := providers[r.Provider]
	if !isRestricted {
		return Offer{Schema: source.Document.JSON()}, nil
	}

	offer := Offer{Strict: provider.Strict}
	exported, err := source.For(provider)
	if err == nil {
		err = r.checkRoom(provider, exported)
	}
	if err != nil && provider.Strict {
		offer = Offer{WhyNotStrict: err.Error()}
		exported, err = source.For(export.NonStrict)
	}
	if err == nil {
		err = r.checkArguments(exported)
	}
	if err != nil {
		return Offer{}, fmt.Errorf("schema: %w", err)
	}
	r.spent = r.spent.Plus(exported.Cost)
	offer.Schema = exported.Schema.JSON()
	return offer, nil
}

func (r *Request) checkRoom(provider *export.Provider, exported export.Export) error {
	if exported.ClosesObjects {
		return errors.New("an object takes keys beside its fields, which a strict schema cannot describe")
	}
	return provider.Affords(r.spent.Plus(exported.Cost))
}

// anthropicKey is what Anthropic demands of an argument's name.
var anthropicKey = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

func (r *Request) checkArguments(exported export.Export) error {
	if !export.IsObject(exported.Schema) {
		return errors.New("a tool's arguments must be an object")
	}
	if r.Provider != Anthropic {
		return nil
	}
	for _, field := range exported.Schema.Get("properties").Items {
		if !anthropicKey.MatchString(field.Key) {
			return fmt.Errorf("%s: Anthropic takes only keys of up to 64 letters, digits, dots, hyphens and underscores", refuse.Quote(field.Key))
		}
	}
	return nil
}
