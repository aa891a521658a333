// Package mermaid rewrites the source of a Mermaid diagram so that, when a client draws it, it
// loads and links to only what is listed, and calls no function of the page.
//
// Mermaid has a grammar for each of some thirty kinds of diagram, and its versions differ, so
// this package parses none of them. Each way to a URL needs a trigger: the < of a tag, the ( of a
// CSS function or a markdown link, a backslash, or a keyword such as click. A trigger stays only
// in a form that is approved whole, with any URL in it listed. Any other is defused, wherever it
// stands and however it is spelt:
//
//   - A statement that fills its line becomes a comment.
//   - A mark becomes its full-width twin, as < becomes ＜.
//   - A word gets a word joiner (U+2060), which does not show.
//
// So the reader can still see all of it, and a wrong guess at the context changes only a label.
//
// Start at diagram.go. A line is judged by itself and the lines before it, so a diagram that is
// cut short after any line is safe too. line.go has the means of approving and defusing. The
// triggers are in statements.go, labels.go, styles.go, metadata.go, config.go and keys.go.
package mermaid
