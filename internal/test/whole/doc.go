// Package whole has no code. Its tests try the packages together: under load, cancelled
// midway, and at each limit that the manual states.
package whole
