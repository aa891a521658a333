//go:build !linux

package gateway

func isOpenForWriting(string) bool { return false }
