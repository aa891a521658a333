//go:build !unix

package sink

import "os"

const openFlags = os.O_RDONLY
