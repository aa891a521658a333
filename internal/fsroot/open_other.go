//go:build !linux

package fsroot

import "os"

// openWithoutSymlinks returns nil, so that every file is opened by parts.
func openWithoutSymlinks(string) *os.File { return nil }

func openDirectoryWithoutSymlinks(string) *os.File { return nil }

func openRegularWithoutSymlinks(string) (file readableFile, size int64) { return nil, 0 }
