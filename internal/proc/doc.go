// Package proc keeps what a program leaves behind, its processes and its scratch
// directory, from outlasting a host that is killed.
package proc
