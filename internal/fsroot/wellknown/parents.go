package wellknown

import (
	"path"
	"strings"
)

var credentialParents = newNameSet(hiddenParents(credentials.texts())...)

// LeadsToCredentials reports whether a directory of this name, such as .docker, makes some name
// in it a home of credentials.
func LeadsToCredentials(parents []string, name string) bool {
	return credentialParents.has(parents, name)
}

// texts returns the set's patterns.
func (s nameSet) texts() []string {
	var texts []string
	for _, index := range []map[string][]pattern{s.byName, s.byExtension, s.byPrefix} {
		for _, patterns := range index {
			for _, p := range patterns {
				texts = append(texts, path.Join(strings.Join(p.parents, "/"), p.name))
			}
		}
	}
	return texts
}
