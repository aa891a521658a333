package gate

import (
	"errors"
	"fmt"

	"github.com/sinksafe/sinksafe/internal/toolname"
	"github.com/sinksafe/sinksafe/schema"
)

// A Definition is a tool as a provider is told of it.
type Definition struct {
	Name, Description string
	schema.Offer
}

// Definitions returns the tools for one request to a provider. Each is strict if it can be; where
// the provider limits that, the first ones are. The gate enforces every schema either way.
//
// A tool for which the provider would refuse the whole request is left out, and named in the
// error. The others are still returned.
func Definitions(p schema.Provider, tools []Tool) ([]Definition, error) {
	request := &schema.Request{Provider: p}
	var definitions []Definition
	var problems []error
	for _, tool := range tools {
		offer, err := tool.offerIn(request)
		if err != nil {
			problems = append(problems, fmt.Errorf("gate: the tool %q: %w", tool.name, err))
			continue
		}
		definitions = append(definitions, Definition{Name: tool.name, Description: tool.description, Offer: offer})
	}
	return definitions, errors.Join(problems...)
}

func (t Tool) offerIn(request *schema.Request) (schema.Offer, error) {
	if request.Provider != schema.Standard && !toolname.IsPortable(t.name) {
		return schema.Offer{}, errors.New("providers take only names of up to 64 letters, digits, hyphens and underscores, with a letter or an underscore first")
	}
	return t.offer(request)
}
