package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/internal/catalog"
	"github.com/sinksafe/sinksafe/internal/data"
)

// Provenance is a provenance.Policy whose tools may be named by globs.
type Provenance struct {
	path         string
	domains      []string
	declarations []declaration
}

type declaration struct {
	globs []string
	tool  provenance.Tool
	line  int32
}

func (r *reader) provenance(written *data.Value) *Provenance {
	if written == nil {
		return nil
	}
	r.Object(written, "domains tools")
	p := &Provenance{path: r.path, domains: r.Values(written.Get("domains"))}
	r.tryProvenance(written.Get("domains"), provenance.Policy{Domains: p.domains})
	for _, entry := range r.List(written.Get("tools")) {
		p.declarations = append(p.declarations, r.declaration(&entry))
	}
	return p
}

func (r *reader) declaration(entry *data.Value) declaration {
	r.Object(entry, "names! destinations no_destinations hosts trusted destructive reads_private reads_untrusted sends_outward")
	tool := provenance.Tool{
		Destinations:   r.Values(entry.Get("destinations")),
		NoDestinations: r.isTrue(entry.Get("no_destinations")),
		Trusted:        r.isTrue(entry.Get("trusted")),
		Destructive:    r.isTrue(entry.Get("destructive")),
		ReadsPrivate:   r.isTrue(entry.Get("reads_private")),
		ReadsUntrusted: r.isTrue(entry.Get("reads_untrusted")),
		SendsOutward:   r.isTrue(entry.Get("sends_outward")),
	}
	if hosts := entry.Get("hosts"); hosts != nil {
		tool.Hosts = r.hosts(hosts)
	}
	r.tryProvenance(entry, provenance.Policy{Tools: map[string]provenance.Tool{"the tool": tool}})
	return declaration{globs: r.Values(entry.Get("names")), tool: tool, line: entry.Line}
}

// tryProvenance tries a part of the policy by itself, so that an error has its line.
func (r *reader) tryProvenance(at *data.Value, part provenance.Policy) {
	if _, err := provenance.NewGuard(part); err != nil {
		r.Fail(at, "%s", strings.TrimPrefix(err.Error(), "provenance: "))
	}
}

// Guard returns the guard for the tools with these names. A name in the file that fits none is an
// error, unless isUnpinned reports that it may be one of a server whose tools are not known yet.
func (p *Provenance) Guard(names []string, isUnpinned func(glob string) bool) (*provenance.Guard, error) {
	policy := provenance.Policy{Domains: p.domains, Tools: map[string]provenance.Tool{}}
	for _, d := range p.declarations {
		for _, glob := range d.globs {
			fits := func(name string) bool { return catalog.MatchesGlob(glob, name) }
			if !slices.ContainsFunc(names, fits) && !isUnpinned(glob) {
				return nil, fmt.Errorf("%s: line %d: there is no tool %q", p.path, d.line, glob)
			}
		}
		for _, name := range names {
			if !d.covers(name) {
				continue
			}
			if _, isDeclared := policy.Tools[name]; isDeclared {
				return nil, fmt.Errorf("%s: line %d: the tool %s is declared twice", p.path, d.line, name)
			}
			policy.Tools[name] = d.tool
		}
	}
	return provenance.NewGuard(policy)
}

func (d declaration) covers(name string) bool {
	return slices.ContainsFunc(d.globs, func(glob string) bool { return catalog.MatchesGlob(glob, name) })
}

// Trusted returns the names and globs of the tools whose results are trusted. p may be nil.
func (p *Provenance) Trusted() []string {
	if p == nil {
		return nil
	}
	var globs []string
	for _, d := range p.declarations {
		if d.tool.Trusted {
			globs = append(globs, d.globs...)
		}
	}
	return globs
}
