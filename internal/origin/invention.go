package origin

import "github.com/sinksafe/sinksafe/internal/mention"

// An invention is what the model put in one call without having it from a trusted source. A
// trusted tool that returns such a value, even rewritten, has only echoed it.
type invention struct {
	// pieces has those of all the arguments. It is true for those of an untrusted value.
	pieces map[string]bool
	// cores has those of the untrusted contacts.
	cores map[string]bool
}

func newInvention() invention {
	return invention{pieces: map[string]bool{}, cores: map[string]bool{}}
}

// add takes one canonical value of the call.
func (in invention) add(value string, isUntrusted bool) {
	for piece := range mention.Pieces(value) {
		in.pieces[piece] = in.pieces[piece] || isUntrusted
	}
	if !isUntrusted {
		return
	}
	if core := mention.Core(value); core != "" {
		in.cores[core] = true
	}
}

// explains reports whether a tool could have made a canonical value by rewriting the invention:
// it has the same core, or it is made only of the call's pieces, and one of those is untrusted.
func (in invention) explains(value string) bool {
	if len(in.cores) > 0 && in.cores[mention.Core(value)] {
		return true
	}
	hasUntrustedPiece := false
	for piece := range mention.Pieces(value) {
		isUntrusted, isInCall := in.pieces[piece]
		if !isInCall {
			return false
		}
		hasUntrustedPiece = hasUntrustedPiece || isUntrusted
	}
	return hasUntrustedPiece
}
