package refuse

import "github.com/sinksafe/sinksafe"

// WorkspaceClosed refuses the use of a workspace after its Close.
func WorkspaceClosed() error {
	return New(sinksafe.CodeUnavailable, "the workspace has been closed")
}

// OriginalChanged refuses a workspace's changes, since the original has others under some names.
func OriginalChanged(names ...string) error {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Quote(name)
	}
	return New(sinksafe.CodePathChanged,
		"nothing was applied, since the original has changed at %s; undo the changes there, or tell the user", List(quoted))
}
