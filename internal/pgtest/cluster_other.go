//go:build !unix

package pgtest

import "errors"

func startCluster() (string, error) { return "", errors.New("a throwaway cluster needs Unix") }
