package netname

import "strings"

// cspEscaper escapes what would end a source or a directive of a Content-Security-Policy.
var cspEscaper = strings.NewReplacer(";", "%3B", ",", "%2C", "'", "%27")

// CSPSources returns the origins as sources for a Content-Security-Policy.
func (o *Origins) CSPSources() []string {
	if o == nil {
		return []string{"'none'"}
	}
	if o.anyPublic {
		return []string{"https:", "http:"}
	}
	var sources []string
	for _, entry := range o.listed {
		path := strings.TrimSuffix(entry.site.Path, "/")
		source := entry.String() + cspEscaper.Replace(path)
		sources = append(sources, source)
		if path != "" { // a source covers what is below it only if it ends in a slash
			sources = append(sources, source+"/")
		}
	}
	return sources
}

// CSPSource returns a source for a Content-Security-Policy that covers the directory of u.
func (u URL) CSPSource() string {
	lastSlash := strings.LastIndex(u.Path, "/")
	return u.Origin() + cspEscaper.Replace(u.Path[:lastSlash+1])
}
