// Package lifeline has the kernel kill a program's process group when this process dies, however
// it dies. Only Linux can; elsewhere the package does nothing. Start reading at [Lifeline].
package lifeline
