package markdown

import (
	"net/url"

	"github.com/microcosm-cc/bluemonday"

	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	// maxGrowth is how many times larger than the limit on input the output may be.
	maxGrowth = 8
	// maxDepth is the limit on the nesting of quotes, lists and elements.
	maxDepth = 64
)

// A Config holds the options of a [Policy].
type Config struct {
	Links       *netname.Origins    // nil lists none
	Images      *netname.Origins    // nil lists none
	Mail        *netname.Recipients // nil lists none
	Phones      map[string]bool     // by CanonicalPhone
	Base        *url.URL            // resolves relative destinations, if it is set
	ImageProxy  *netname.URL        // goes in front of each listed image, if it is set
	DropQueries bool
	MaxBytes    int // of input

	RepairEmphasis bool // makes clients read ~ and CJK emphasis as Render does
}

// A Policy says where links and images may lead. It is safe for concurrent use.
type Policy struct {
	config    Config
	rechecker *bluemonday.Policy
}

// NewPolicy returns the policy for a config.
func NewPolicy(config Config) *Policy {
	p := &Policy{config: config}
	p.rechecker = newRechecker(p.mayAppear)
	return p
}

func (p *Policy) checkInput(size int) error {
	if size > p.config.MaxBytes {
		return refuse.TooLarge("the text", int64(p.config.MaxBytes))
	}
	return nil
}

func (p *Policy) checkOutput(size int) error {
	limit := maxGrowth * p.config.MaxBytes
	if size > limit {
		return refuse.TooLarge("what the text expands to", int64(limit))
	}
	return nil
}
