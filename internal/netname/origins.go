package netname

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/match"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// AnyPublicHost is the entry that stands for the public internet.
const AnyPublicHost = "AnyPublicHost"

// firstUnprivilegedPort is where the ports of services such as SMTP and SSH end.
const firstUnprivilegedPort = 1024

// Origins is a list of allowed origins. It never changes, and a nil *Origins allows nothing.
type Origins struct {
	listed    []origin
	anyPublic bool
	choices   string // what a refusal offers instead
}

// A Target is a URL that [Origins] allows.
type Target struct {
	URL
	// Listed is set if an origin names the URL, and unset if only AnyPublicHost allows it.
	Listed bool
}

// NewOrigins parses entries in the forms that allowlist.NewHosts describes.
func NewOrigins(entries []string) (*Origins, error) {
	if len(entries) == 0 {
		return nil, errors.New("no origin is listed")
	}
	origins := &Origins{}
	var choices []string
	for _, entry := range entries {
		if entry == AnyPublicHost {
			origins.anyPublic = true
			choices = appendIfNew(choices, "any public site on a web port")
			continue
		}
		parsed, err := parseOrigin(entry)
		if err != nil { // not wrapped: the fault is the program's, so it must not pass for a Rejection
			return nil, fmt.Errorf("origin %q: %s", entry, err.Error())
		}
		origins.listed = append(origins.listed, parsed)
		choices = appendIfNew(choices, parsed.String())
	}
	origins.choices = refuse.List(choices)
	return origins, nil
}

func appendIfNew(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}

// Choices returns the entries as a model is told them.
func (o *Origins) Choices() string { return o.choices }

// Entries returns the listed origins as URLs. One that stands for subdomains has their parent's host.
func (o *Origins) Entries() []URL {
	var entries []URL
	for _, entry := range o.listed {
		entries = append(entries, entry.site)
	}
	return entries
}

// Check returns the canonical form of raw if that is allowed. Its errors are rejections.
func (o *Origins) Check(raw string) (Target, error) {
	if o == nil {
		return Target{}, refuse.Zero()
	}
	u, err := ParseURL(raw)
	if err != nil {
		return Target{}, err
	}
	if o.lists(u) {
		return Target{URL: u, Listed: true}, nil
	}
	if o.allowsAsPublic(u) {
		return Target{URL: u}, nil
	}
	return Target{}, o.refusal(u)
}

func (o *Origins) lists(u URL) bool {
	for _, entry := range o.listed {
		if entry.coversSite(u) && entry.coversPath(u.Path) {
			return true
		}
	}
	return false
}

func (o *Origins) allowsAsPublic(u URL) bool {
	return o.anyPublic && u.seemsPublic() && isWebPort(u.Port)
}

func isWebPort(port uint16) bool {
	return port == httpPort || port == httpsPort || port >= firstUnprivilegedPort
}

// refusal says why u is not allowed.
func (o *Origins) refusal(u URL) error {
	if o.anyPublic && !u.seemsPublic() {
		return refuse.New(sinksafe.CodeAddressDenied, "%s is not on the public internet", refuse.Quote(u.Host))
	}
	for _, entry := range o.listed {
		if entry.coversSite(u) {
			return refuse.New(sinksafe.CodeURLDenied, "the path %s is outside the allowed part of that site", refuse.Quote(u.Path))
		}
	}
	return refuse.New(sinksafe.CodeURLDenied, "%s is not allowed; use %s", refuse.Quote(u.Origin()), o.choices)
}

// Match reports whether o covers a URL whose text another program will read as it is.
//
// The result is in doubt if clients and servers could disagree. That is so of a URL that does
// not parse, of a listed host under another scheme or port or by another name for its address,
// and of a path that some servers find within a listed one and others outside it, such as
// /Admin, //admin and /x/..;/admin.
func (o *Origins) Match(raw string) match.Result {
	if o == nil {
		return match.InDoubt
	}
	w, err := parseWritten(raw)
	if err != nil {
		return match.InDoubt
	}
	isAllowed := o.lists(w.URL) || o.allowsAsPublic(w.URL)
	switch {
	case isAllowed && o.coversEveryReading(w):
		return match.Yes
	case isAllowed || o.coversSomeReading(w):
		return match.InDoubt
	default:
		return match.No
	}
}

func (o *Origins) coversEveryReading(w writtenURL) bool {
	if w.hasAmbiguousAddress() {
		return false
	}
	if o.anyPublic && w.seemsPublic() {
		return true
	}
	for _, entry := range o.listed {
		if entry.surelyCovers(w) {
			return true
		}
	}
	return false
}

func (o *Origins) coversSomeReading(w writtenURL) bool {
	if o.anyPublic && (w.seemsPublic() || w.hasAmbiguousAddress()) {
		return true
	}
	names := w.possibleNames()
	for _, entry := range o.listed {
		if entry.mayCover(w, names) {
			return true
		}
	}
	return false
}
