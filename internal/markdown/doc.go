// Package markdown is the engine of allowlist.Markup. It applies a [Policy] on links and
// images to markdown and HTML, so that an answer can neither run a script (XSS) nor make a
// browser send data to an unlisted host.
//
// Start at policy.go and destinations.go, which decide what a URL may be. There are three ways
// to apply them:
//
//   - [Policy.Render] (render*.go) parses markdown, edits the tree, and writes HTML.
//   - [Policy.Sanitize] (sanitize.go) reads HTML and writes HTML. Its output and that of Render
//     are checked again, by bluemonday (recheck.go).
//   - A [Writer] (writer.go, filter*.go) reads markdown and writes markdown, as it arrives.
//
// All three share what is a formula (formula.go) and what TeX may do (tex*.go).
//
// A fence that clients draw goes to package mermaid (diagrams.go).
//
// Render knows what the text means, since it does the parsing. A Writer cannot know what another
// renderer will make of its output, so it works the other way round. Whatever could start a
// link, an image or a tag is escaped, unless it was checked whole or stands in code; and text
// counts as code only in the shapes on which renderers agree. The renderers that the comments
// speak of are goldmark, markdown-it, marked and remark.
package markdown
