// Package nocgo tests a build without cgo. Run it with CGO_ENABLED=0.
package nocgo
