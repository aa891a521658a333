// Package bench measures each guard beside its peer. It is a module of its own, so
// that the peers are no dependency of the library.
package bench
