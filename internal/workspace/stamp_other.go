//go:build !linux

package workspace

import "io/fs"

// stampOf returns the zero stamp, so that every file is read.
func stampOf(fs.FileInfo) stamp { return stamp{} }
