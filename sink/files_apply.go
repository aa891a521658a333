package sink

import (
	"context"
	"fmt"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/access"
)

// Apply makes a workspace's changes in the Dir that it was copied from, and needs the permit to
// write there. It writes exactly what c shows: all of it, or nothing.
//
// If a name that it would touch has changed in the original since the copy, it refuses as
// path_changed. One that already has the change is no conflict. A replaced file keeps what
// [Files.WriteFile] keeps, but for a mode that c changes.
//
// Calls on one directory take turns, across processes. If this process is killed midway, the next
// Apply, sandbox.NewWorkspace or Workspace.Changes for that Dir makes it whole first.
func (f *Files) Apply(ctx context.Context, g capability.Grant, c sandbox.Changes) error {
	set := access.Read(c)
	applying := call{f.core, g, f.AllowWrite(c.Policy()), fmt.Sprintf("%d changes from a workspace", len(c.List()))}
	return do(ctx, applying, func() error {
		f.changing.Lock()
		defer f.changing.Unlock()
		return set.Apply(ctx, f.maxBytes, func() error { return applying.admit(ctx) })
	})
}
