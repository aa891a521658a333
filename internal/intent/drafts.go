package intent

// drafts has what a message says of seeing a text before it is sent.
type drafts struct {
	// held counts the findings that came before words such as "show me first".
	held int
	// shown counts those that came before any wish to see something.
	shown int
	// holdsRest is set by "show me a draft first", which a later "then send it" waits for.
	holdsRest bool
}

// note takes a clause, and the number of findings up to its end.
func (d *drafts) note(c *reading, findings int) {
	if c.mood == forbidding {
		return
	}
	previews := c.words.gives(preview)
	if previews {
		d.shown = findings
	}
	previewsFirst := previews && c.words.gives(first|draft)
	if previewsFirst || c.words.gives(unsent) {
		d.held = findings
		d.holdsRest = d.holdsRest || c.words.gives(unsent|draft)
	}
}

// asksForDraft reports whether the clause's request is only for a text: "write a draft to X".
func (d *drafts) asksForDraft(c *reading) bool {
	writes := c.verb.gives(composes) || c.verb.frame == replying
	writesDraft := writes && c.words.gives(draft)
	return c.verb.action == Send && (d.holdsRest || writesDraft)
}

// withhold makes mentions of the requests whose text the user wants to see first.
func (d *drafts) withhold(findings []Finding) {
	for i, f := range findings {
		waits := i < d.held || i < d.shown && f.composes
		if waits && f.Stance == Requested && f.Action == Send {
			findings[i].Stance = Mentioned
		}
	}
}
