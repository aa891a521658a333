//go:build !linux

package approval

import "net"

// checkPeer admits every process here that the socket's directory does.
func checkPeer(net.Conn) error { return nil }
