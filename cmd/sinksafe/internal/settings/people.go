package settings

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"os/user"
	"strings"
	"time"
	"unicode"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/data"
)

// A Token is the secret by which a principal or an approver is known.
type Token struct {
	Identity gate.Identity
	Digest   [sha256.Size]byte // of the secret
}

// minTokenLength keeps out a word that could be guessed.
const minTokenLength = 16

// FindToken returns the token whose secret is presented. Its time tells nothing of any secret.
func FindToken(tokens []Token, presented string) (Token, bool) {
	digest := sha256.Sum256([]byte(presented))
	for _, token := range tokens {
		if presented != "" && subtle.ConstantTimeCompare(digest[:], token.Digest[:]) == 1 {
			return token, true
		}
	}
	return Token{}, false
}

func (r *reader) tokens(list *data.Value) []Token {
	var tokens []Token
	for _, entry := range r.List(list) {
		r.Object(&entry, "principal! env! roles")
		value := r.ownSecret(entry.Get("env"))
		if value != "" && (len(value) < minTokenLength || strings.ContainsFunc(value, unicode.IsSpace)) {
			r.Fail(entry.Get("env"), "a token has %d characters or more, and no space; make one with: openssl rand -hex 32", minTokenLength)
		}
		tokens = append(tokens, Token{Identity: r.identity(&entry), Digest: sha256.Sum256([]byte(value))})
	}
	return tokens
}

func (r *reader) identity(entry *data.Value) gate.Identity {
	return gate.Identity{Principal: r.name(entry.Get("principal")), Roles: r.roles(entry.Get("roles"))}
}

func (r *reader) user(written *data.Value) gate.Identity {
	if written == nil {
		return gate.Identity{Principal: loginName()}
	}
	r.Object(written, "principal roles")
	identity := r.identity(written)
	identity.Principal = cmp.Or(identity.Principal, loginName())
	return identity
}

func loginName() string {
	current, err := user.Current()
	if err != nil { // as in a container whose user has no name
		return "user"
	}
	return current.Username
}

// Approvals say who is asked about a call that a rule confirms.
type Approvals struct {
	AsksClient bool
	Timeout    time.Duration
	// Approvers may answer from a terminal. If there are none, whoever runs the gateway may, as File.User.
	Approvers []Token
}

const defaultApprovalTimeout = 15 * time.Minute

func (r *reader) approvals(written *data.Value) Approvals {
	if written == nil {
		return Approvals{AsksClient: true, Timeout: defaultApprovalTimeout}
	}
	r.Object(written, "ask timeout approvers")
	return Approvals{
		AsksClient: r.Word(written.Get("ask"), "client", "terminal") == "client",
		Timeout:    r.duration(written.Get("timeout"), defaultApprovalTimeout),
		Approvers:  r.tokens(written.Get("approvers")),
	}
}
