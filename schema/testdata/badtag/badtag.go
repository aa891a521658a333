// Package badtag has malformed struct tags, kept where go vet does not look.
package badtag

// Pattern has a single backslash, which makes package reflect drop the key.
type Pattern struct {
	A string `validate:"freetext" pattern:"\d+"`
}

// Validate has no quotes around its rule.
type Validate struct {
	A int `validate:max=5`
}
