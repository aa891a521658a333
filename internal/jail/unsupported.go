//go:build !linux || !(amd64 || arm64)

package jail

import (
	"errors"
	"net"
	"net/netip"
)

var errUnsupported = errors.New("a jail needs Linux, on amd64 or arm64")

// A Cell cannot be had on this system.
type Cell struct{ Scratch string }

// A Process cannot be had on this system.
type Process struct{}

// Open fails.
func Open() (*Cell, error) { return nil, errUnsupported }

// WriteFile fails.
func (*Cell) WriteFile(string, []byte) error { return errUnsupported }

// Start fails.
func (*Cell) Start(Spec, Command) (*Process, error) { return nil, errUnsupported }

// CheckScratch fails.
func (*Cell) CheckScratch(Spec) error { return errUnsupported }

// Close does nothing.
func (*Cell) Close() error { return nil }

// Wait fails.
func (*Process) Wait() (int, error) { return -1, errUnsupported }

// Kill does nothing.
func (*Process) Kill() {}

// A Workspace cannot be had on this system.
type Workspace struct{ Site }

// A Room cannot be had on this system.
type Room struct{}

// OpenWorkspace fails.
func OpenWorkspace(Site) (*Workspace, error) { return nil, errUnsupported }

// NewRoom fails.
func (*Workspace) NewRoom(Extras) (*Room, error) { return nil, errUnsupported }

// Scripts returns nothing.
func (*Workspace) Scripts() string { return "" }

// WhyShared returns the reason.
func (*Room) WhyShared() error { return errUnsupported }

// Listen fails.
func (*Room) Listen(netip.AddrPort) (net.Listener, error) { return nil, errUnsupported }

// Start fails.
func (*Room) Start(Spec, Command) (*Process, error) { return nil, errUnsupported }

// Close does nothing.
func (*Room) Close() {}
