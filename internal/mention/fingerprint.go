package mention

import (
	"hash/maphash"
	"math/bits"
)

// A Fingerprint stands for a text, for as long as the process runs. It is a cheap hash, for the
// sets in which being a member earns a value no trust.
type Fingerprint uint64

// seed is secret, so that no text can be made of values whose fingerprints collide.
var seed = maphash.MakeSeed()

// FingerprintOf returns the fingerprint of a text, as it is written.
func FingerprintOf(text string) Fingerprint { return Fingerprint(maphash.String(seed, text)) }

// followedBy returns the fingerprint of a pair. The rotation makes the order count.
func (f Fingerprint) followedBy(next Fingerprint) Fingerprint {
	return Fingerprint(bits.RotateLeft64(uint64(f), 1)) + next
}
