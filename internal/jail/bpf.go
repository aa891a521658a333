//go:build linux && (amd64 || arm64)

package jail

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// A verdict is a piece of seccomp program that always ends by returning.
type verdict []unix.SockFilter

var (
	allowed = returns(unix.SECCOMP_RET_ALLOW)
	fatal   = returns(unix.SECCOMP_RET_KILL_PROCESS)
	denied  = fails(unix.EPERM)
	missing = fails(unix.ENOSYS) // so that a library tries an older way
)

func returns(action uint32) verdict { return verdict{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func fails(errno unix.Errno) verdict { return returns(unix.SECCOMP_RET_ERRNO | uint32(errno)) } //nolint:gosec // a small number

// A word is the offset of 32 bits in the kernel's seccomp_data.
type word uint32

const number, architecture word = 0, 4

func low(arg word) word  { return 16 + 8*arg }
func high(arg word) word { return low(arg) + 4 }

func (w word) load() verdict {
	return verdict{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(w)}}
}

// branch tests the word that was last loaded.
func branch(test uint16, k uint32, then, otherwise verdict) verdict {
	if len(then) > 255 {
		panic("jail: a jump is too long")
	}
	return slices.Concat(verdict{{Code: unix.BPF_JMP | test | unix.BPF_K, K: k, Jf: uint8(len(then))}}, then, otherwise) //nolint:gosec // checked above
}

func (w word) oneOf(values []uint32, then, otherwise verdict) verdict {
	for _, value := range values {
		otherwise = branch(unix.BPF_JEQ, value, then, otherwise)
	}
	return slices.Concat(w.load(), otherwise)
}

func (w word) is(value uint32, then, otherwise verdict) verdict {
	return w.oneOf([]uint32{value}, then, otherwise)
}

func (w word) hasAny(bits uint32, then, otherwise verdict) verdict {
	return slices.Concat(w.load(), branch(unix.BPF_JSET, bits, then, otherwise))
}

// A policy has a verdict for some system calls. The rest are missing.
type policy map[uint32]verdict

func (p policy) set(v verdict, calls ...uint32) {
	for _, call := range calls {
		p[call] = v
	}
}

// compile makes a binary search over the ranges of calls that share a verdict,
// since the kernel runs the program for every call as it installs it.
func (p policy) compile() verdict {
	var starts []uint32
	var verdicts []verdict
	for call := range slices.Max(slices.Collect(maps.Keys(p))) + 2 {
		v, ok := p[call]
		if !ok {
			v = missing
		}
		if call == 0 || !slices.Equal(v, verdicts[len(verdicts)-1]) {
			starts, verdicts = append(starts, call), append(verdicts, v)
		}
	}
	var search func(from, to int) verdict
	search = func(from, to int) verdict {
		if middle := (from + to) / 2; middle > from {
			return branch(unix.BPF_JGE, starts[middle], search(middle, to), search(from, middle))
		}
		return verdicts[from]
	}
	onlyNative := verdict{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch, Jt: 1}}
	return slices.Concat(architecture.load(), onlyNative, fatal, number.load(), search(0, len(starts)))
}
