// Package searchpath says where programs may be looked for.
package searchpath

import (
	"os"
	"path/filepath"
	"slices"
)

// Folders returns the absolute entries of PATH. A relative one would find programs in a
// folder that the model can write.
func Folders() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}
