// Package screen looks for secrets, personal data and hints of prompt injection in text.
//
// It is a mitigation, and mints no proof. It finds what has a known shape or a label; a
// model that is told to spell a secret out, or an attacker who rewords, gets past it.
//
//	redactor, err := screen.NewRedactor() // masks credentials
//	clean, err := redactor.Redact(text)
//	w := redactor.NewWriter(response)     // the same for a stream
//
// A [Checker] screens input, and a [Screen] puts both around a model. docs/screen.md has
// the detectors and the format of a rules file.
//
// This package holds the options and the contracts. internal/detect says what a secret looks
// like, internal/scan finds it in a text, and internal/injection has the checks of input.
package screen
