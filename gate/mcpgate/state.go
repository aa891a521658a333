package mcpgate

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/must"
)

// A client that is asked for an approval gets a request state, and sends it back with the answer.
// The state must lead to the Pending's token without giving it away, since the token also works
// wherever else the application takes answers. It has two parts:
//
//	the token, encrypted   which the process that asked can read, whatever its store
//	the token's hash       by which another replica finds it in the shared store

// stateCipher has a key that lasts as long as the process, since over HTTP each request may get a
// new server.
var stateCipher = sync.OnceValue(func() cipher.AEAD {
	const aes256KeyBytes = 32
	key := make([]byte, aes256KeyBytes)
	_, _ = rand.Read(key) // it never fails
	block := must.Get(aes.NewCipher(key))
	return must.Get(cipher.NewGCMWithRandomNonce(block))
})

func stateOf(token string) string {
	encrypted := stateCipher().Seal(nil, nil, []byte(token), nil) //nolint:gosec // this cipher makes its own nonce
	return hex.EncodeToString(encrypted) + "." + hashOf(token)
}

// tokenOf returns the token that a state stands for, or else "", which the gate refuses.
func tokenOf(ctx context.Context, g *gate.Gate, state string) string {
	encrypted, hash, _ := strings.Cut(state, ".")
	if token, err := decrypt(encrypted); err == nil {
		return token
	}

	waiting, err := g.Waiting(ctx)
	if err != nil {
		return ""
	}
	for _, pending := range waiting {
		if hashOf(pending.Token) == hash {
			return pending.Token
		}
	}
	return ""
}

func decrypt(inHex string) (string, error) {
	encrypted, err := hex.DecodeString(inHex)
	if err != nil {
		return "", err
	}
	token, err := stateCipher().Open(nil, nil, encrypted, nil)
	return string(token), err
}

func hashOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
