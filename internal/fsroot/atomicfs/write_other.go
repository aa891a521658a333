//go:build !linux

package atomicfs

import (
	"context"
	"os"
)

func (Write) byUnnamedFile(context.Context, string) error { return errNoUnnamedFiles }

func hasCapabilities(*os.File) bool { return false }
