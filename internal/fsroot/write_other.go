//go:build !linux

package fsroot

import (
	"context"
	"os"
)

func (Write) byUnnamedFile(context.Context, string) error { return errNoUnnamedFiles }

func hasCapabilities(*os.File) bool { return false }
