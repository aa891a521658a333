// Package textfile is the engine behind the toolkit's file tools. It shows a file's text to a
// model, and turns what the model says of that text back into bytes. It opens no file.
//
// Secrets are masked in the file's own text, before it is cut, numbered or searched. A redactor
// that saw only the result would miss a key without its first line, or a value without its
// label. A search or an edit that matched the secret itself would give it away a letter at a time.
//
// Start with view.go.
//
//	view.go      text with stand-ins for secrets and invalid bytes, and the way back from it
//	masks.go     where the secrets are, line by line
//	encoding.go  BOMs, UTF-16 and binary files
//	cursor.go    moving through a file of any size, in bounded memory
//	page.go      a range of lines
//	grep.go      the lines that match; pattern.go says whether one does
//	edit.go      replacing a piece of text; mismatch.go words why one was not found
//	diff.go      what a person is shown of a change; lines.go finds the lines that differ
package textfile
