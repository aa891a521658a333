//go:build !linux

package sink

import "os"

func openWithoutLinks(string) *os.File { return nil }
