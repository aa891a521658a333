package atomicfs

import "os"

// compareACLs has nothing to do, since the ACL was copied as an extended attribute.
func compareACLs(_, _ *os.File) error { return nil }
