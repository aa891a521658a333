package intent

// A role is what a word or a set phrase does in a sentence.
type role uint8

const (
	other role = iota // any word that the lexicon lacks
	value             // an address, a number, a path or a quotation
	mark              // punctuation that means nothing here, such as a bracket or a bullet

	// What stands before a verb.
	opener  // may come before a request: "now", "I'd like to"
	polite  // makes a request even of a question: "please", "could you"
	focus   // "just", "only"
	fronts  // puts the object before the verb: 把
	subject // "I", "they"
	asks    // "what", "whether"

	// Verbs.
	verb    // one that can be asked for or forbidden
	finite  // tells what is or was: "is", "sent", "failed"
	reports // gives someone else's words: "says"
	aspect  // marks what has happened: 了

	// Negation.
	bans      // "must not"
	dont      // bans unless it has a subject: "don't", "never"
	negates   // "not", "can't"
	nothing   // negates the verb before it: "nothing", "nobody"
	contrasts // "instead of"
	excepts   // "except"
	harmless  // makes the negation before it no prohibition: "worry", "know"
	warns     // may be a prohibition in other words: "scam", "keep out"
	retracts  // "never mind"
	manner    // limits a negation to how a thing is done: "too", "formal"

	// Nouns, and what stands for them.
	determiner
	indefinite // "a"
	place      // says what kind of destination follows: "account", "colleague"
	message    // "letter", and "email" as a noun
	thing      // "it", "report"
	self       // "me"
	reference  // a destination that was named before: "him", "that address"
	possessive // 的
	copies     // makes a request to send of "add" or "let": "to cc", "know"

	// Prepositions.
	towards
	at
	within
	with
	from
	about
	beside  // any other
	setting // starts the circumstances: "when"

	// What joins or ends clauses.
	and
	or
	comma
	colon
	newClause // "but", "so"
	stop
	question // a question mark
)

// A frame says where a verb has its destination.
type frame uint8

const (
	direct   frame = iota // as its object, or after "to": "email X", "pay it to X"
	transfer              // after "to", or else at once after the verb: "send it to X", "send X the file"
	sharing               // as for transfer, or after "with"
	replying              // as for direct, or as the sender of what is answered
)

// takesThing reports whether the verb's object is usually what is sent, and not who gets it.
func (f frame) takesThing() bool { return f == transfer || f == sharing }

// A form says which words may stand before a verb in a request.
type form uint8

const (
	base       form = iota // only openers
	imperative             // any, since the form itself is a request
	inflected              // it makes no request: "sending", "contacted"
)

// A sense is what the lexicon knows of a word.
type sense struct {
	role   role
	action Action // of a verb, as are the next two
	frame  frame
	form   form
}
