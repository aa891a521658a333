package label

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// A strength says how much a label gives away, and so how little its value need look like a secret.
type strength int

const (
	none     strength = iota
	possible          // STRIPE_KEY: only a long random value counts
	issued            // token: a value counts unless it reads as words
	chosen            // password: any value counts
)

// A name is a label, with what it says of its value.
type name struct {
	kind     Kind
	strength strength
	text     string
	start    int
	foreign  bool
	isPIN    bool
}

func (n name) isCapitals() bool {
	return n.text == strings.ToUpper(n.text) && n.text != strings.ToLower(n.text)
}

func (n name) isFlag() bool { return strings.HasPrefix(n.text, "-") }

var (
	// A label means the same with one of these after it.
	neutralWords = setOf(`value val str string text plain plaintext raw data bytes base b hex encoded list confirm confirmation again old new
		prod production dev development staging test live local`)

	// With one of these after it, a label names something about a secret.
	describingWords = setOf(`id ids name names file files path dir url uri endpoint host type kind length len size min max count limit usage field param
		header prefix suffix pattern regex format label hint prompt message error policy ref arn env var hash digest sha fingerprint checksum address
		expiry expires expiration at time timeout ttl version mode method provider class algorithm alg source location user username stdin index json const`)

	// After one of these, a token or a key is a credential.
	tokenQualifiers = setOf(`access refresh auth api bearer bot session security private secret personal oauth admin client app service`)
	keyQualifiers   = setOf(`api secret access private priv signing encryption master license licence auth subscription shared account hmac jwt aes admin`)

	// After one of these, it is not. An agent must be able to pass such a value back.
	harmlessQualifiers = setOf(`page next prev previous pagination paging continuation continue cursor sync resume start scroll delta change idempotency
		cancellation request action update lock max min num total eos bos pad unk sep cls mask stop public pub publishable site host primary foreign sort partition row
		cache object s lookup unique dedup routing project issue gpg websocket`)

	// After one of these, a label names a state or an error.
	stateWords = setOf(`invalid missing show hide has is forgot require`)

	passwordEndings = []string{"password", "passwd", "passphrase", "passcode", "storepass", "keypass", "requirepass", "masterauth", "rootpw", "bindpw", "dbpass", "sshpass", "dbpwd"}
	keyEndings      = []string{"apikey", "secretkey", "accesskey", "privatekey", "authkey", "appkey", "authtoken", "accesstoken", "apitoken", "secret"}
)

// classify says what an identifier gives away. A label of several words, such as "API key", has the word before it.
func classify(identifier, wordBefore string) (Kind, strength) {
	if identifier == "PWD" || identifier == "PASS" { // also the working directory, and a test's verdict
		return Password, issued
	}
	words := placeholder.Words(identifier)
	for len(words) > 1 && isNeutral(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return Secret, none
	}
	if len(words) == 1 && wordBefore != "" {
		qualifier := strings.ToLower(wordBefore)
		if tokenQualifiers[qualifier] || keyQualifiers[qualifier] || harmlessQualifiers[qualifier] {
			words = []string{qualifier, words[0]}
		}
	}

	capitals := identifier == strings.ToUpper(identifier)
	kind, s := classifyEnding(words, capitals)
	last := len(words) - 1
	if s != none || last == 0 || describingWords[words[last]] {
		return kind, s
	}
	// PASSWORD_ADMIN is a password, though password_strength is none.
	kind, s = classifyEnding(words[:last], capitals)
	if s == none || kind != Password && kind != Secret {
		return kind, none
	}
	return kind, s - 1
}

func isNeutral(word string) bool { return neutralWords[word] || isDigit(word[0]) }

// classifyEnding goes by the last word and those that qualify it.
func classifyEnding(words []string, capitals bool) (Kind, strength) {
	word := words[len(words)-1]
	if word != "pass" && !strings.HasSuffix(word, "pass") {
		word = strings.TrimSuffix(word, "s")
	}
	qualifiers := slices.DeleteFunc(slices.Clone(words[:len(words)-1]), func(w string) bool { return isDigit(w[0]) })
	qualifier := ""
	if len(qualifiers) > 0 {
		qualifier = qualifiers[len(qualifiers)-1]
	}
	endsWith := func(ending string) bool { return strings.HasSuffix(word, ending) }

	switch {
	case stateWords[qualifier]:
		return Secret, none
	case slices.ContainsFunc(passwordEndings, endsWith), word == "pwd", qualifier == "pass" && word == "word":
		return Password, chosen
	case word == "pass", word == "pw", word == "psk":
		if capitals || passwordOwners[qualifier] {
			return Password, chosen
		}
		return Password, issued
	case slices.ContainsFunc(keyEndings, endsWith):
		return Secret, chosen
	case word == "authorization":
		return Authorization, chosen
	case word == "cookie":
		return Cookie, chosen
	case harmlessQualifiers[qualifier]:
		return Secret, none
	case endsWith("token"):
		if tokenQualifiers[qualifier] || capitals && qualifier != "" {
			return Secret, chosen
		}
		return Secret, issued
	case word == "key":
		return Secret, strengthOfKey(qualifier, capitals)
	case word == "auth", word == "authentication", word == "credential":
		return Secret, issued
	case word == "pat" && qualifier != "": // a personal access token, or a pattern
		return Secret, possible
	case endsWith("sessid"), endsWith("sessionid"):
		return Cookie, issued
	}
	return Secret, none
}

var passwordOwners = setOf(`db database admin root user smtp mail email ftp ssh wifi mysql redis auth`)

func strengthOfKey(qualifier string, capitals bool) strength {
	switch {
	case qualifier == "api", qualifier == "secret":
		return chosen
	case keyQualifiers[qualifier]:
		return issued
	case qualifier == "app", qualifier == "client", qualifier == "consumer", qualifier == "session", qualifier == "functions", capitals && qualifier != "":
		return possible
	}
	return none
}

// readLabel reads the identifier that a stem is part of, and goes on to its value.
func readLabel(r *reader, at int) outcome {
	end := r.skipWord(at)
	start := startOfIdentifier(r, at)
	if r.has(start-len(marker.Opening), marker.Opening) {
		return outcome{resume: end}
	}
	n := name{text: r.slice(start, end), start: start}
	wordBefore := ""
	if r.at(start-1) == ' ' {
		wordBefore = r.slice(r.skipBack(start-1, isLetter), start-1)
	}
	n.kind, n.strength = classify(n.text, wordBefore)
	// The label need not be held back while its value is read.
	if takesUserAndPassword(n.text) {
		return outcome{resume: end, next: n.readUserAndPassword}
	}
	if n.strength == none {
		return outcome{resume: end}
	}
	return outcome{resume: end, next: n.read}
}

// readPIN reads a label whose last word is PIN, or PIN code.
func readPIN(r *reader, at int) outcome {
	word := at - len("pin")
	previous := r.at(word - 1)
	start := startOfIdentifier(r, word)
	startsWord := start == word || !isLetter(previous) || isLower(previous) && isUpper(r.at(word))
	if !startsWord {
		return outcome{}
	}
	end := r.after(at, " code", "_code", "-code", "code")
	if isWordByte(r.at(end)) {
		return outcome{}
	}
	n := name{kind: Password, strength: chosen, text: r.slice(start, at), start: start, isPIN: true}
	return outcome{resume: end, next: n.read}
}

func foreignLabel(word string, n name) step {
	return func(r *reader, at int) outcome {
		found := n
		found.start = startOfIdentifier(r, at-len(word))
		end := at
		if r.at(at) == '_' {
			end = r.skipWord(at)
		}
		found.text = r.slice(found.start, end)
		return outcome{resume: end, next: found.read}
	}
}

// startOfIdentifier leaves out the end of an escape that comes before it, such as \n or %3F.
func startOfIdentifier(r *reader, at int) int {
	start := r.skipBack(at, isPathByte)
	switch {
	case r.at(start-1) == '\\' && r.is(start, "nrt"):
		start++
	case r.at(start-1) == '%' && isDigit(r.at(start)):
		start += 2
	}
	return min(start, at)
}
