package intent

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/mention"
)

// A vocabulary lists the words and set phrases that have each sense. A + stands for a space.
type vocabulary map[sense]string

// A node of the lexicon has the sense of the tokens that lead to it.
type node struct {
	sense sense
	cues  cue
	next  map[string]*node
}

var lexicon = newLexicon(punctuation, foreignNegation, english, chinese, russian)

var punctuation = vocabulary{
	{role: mark}:     `- ( ) [ ] < > * （ ） 【 】 = №`,
	{role: comma}:    `, ， 、`,
	{role: colon}:    `: ：`,
	{role: and}:      `&`,
	{role: stop}:     `. .. ... ! ; 。 ！ ； …`,
	{role: question}: `? ？`,

	{role: newClause}: `— – --`,
}

// foreignNegation cannot tell what is negated, so it only puts an address in doubt.
var foreignNegation = vocabulary{
	{role: warns}: `nicht nie niemals kein keine keinen nichts ne pas jamais rien nunca jamás nada não nao non niet nooit geen inte aldrig ikke nigdy ні ніколи
		ないで ません 禁じ 마세요 마십시오 말고 않 لا אל मत नहीं không đừng jangan asla`,
}

func newLexicon(vocabularies ...vocabulary) *node {
	root := new(node)
	for _, v := range vocabularies {
		root.addVocabulary(v)
	}
	for given, phrases := range cues {
		for phrase := range strings.FieldsSeq(phrases) {
			root.nodeOf(phrase).cues |= given
		}
	}
	return root
}

func (n *node) addVocabulary(v vocabulary) {
	for meaning, phrases := range v {
		for phrase := range strings.FieldsSeq(phrases) {
			n.add(phrase, meaning)
			if meaning.form == imperative && russianWord.MatchString(phrase) {
				n.add(politeImperative(phrase), meaning)
			}
		}
	}
}

// nodeOf returns the node that a phrase leads to, and makes it if there is none.
func (n *node) nodeOf(phrase string) *node {
	for _, token := range mention.Tokens(strings.ReplaceAll(phrase, "+", " ")) {
		key := spelling(token.Word)
		if n.next == nil {
			n.next = map[string]*node{}
		}
		if n.next[key] == nil {
			n.next[key] = new(node)
		}
		n = n.next[key]
	}
	return n
}

func (n *node) add(phrase string, s sense) {
	n = n.nodeOf(phrase)
	if n.sense.role != other && n.sense != s {
		panic("intent: the lexicon has two senses for " + phrase)
	}
	n.sense = s
}

// spelling returns a word as the lexicon has it. Russians write ё as е more often than not.
func spelling(word string) string {
	if mention.IsASCII(word) {
		return word
	}
	return strings.ReplaceAll(word, "ё", "е")
}

// lookUp returns the sense of the longest phrase that tokens start with, and its length. The cues
// are those of that phrase and of any longer one.
func lookUp(tokens []mention.Token) (sense, cue, int) {
	var found sense
	var given cue
	length := 1
	n := lexicon
	for i := range tokens {
		n = n.next[spelling(tokens[i].Word)]
		if n == nil {
			break
		}
		if n.sense.role != other {
			found = n.sense
			length = i + 1
			given = 0
		}
		given |= n.cues
	}
	if found.role == other && !tokens[0].Shaped {
		found.role = roleByEnding(spelling(tokens[0].Word))
	}
	return found, given, length
}

var russianWord = regexp.MustCompile(`\A\p{Cyrillic}+\z`)

// roleByEnding guesses at a word that the lexicon lacks: an English adverb, or a form of a Russian verb.
func roleByEnding(word string) role {
	switch {
	case strings.HasSuffix(word, "ly") && len(word) > len("Kelly"): // a short one may be a name
		return opener
	case word[0] >= utf8.RuneSelf && russianFinite.MatchString(word): // ASCII is spared the pattern
		return finite
	}
	return other
}
