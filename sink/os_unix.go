//go:build unix

package sink

import (
	"os"
	"syscall"
)

// openFlags keep a FIFO or a terminal that replaced a file from doing any harm.
const openFlags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY
