//go:build linux && (amd64 || arm64)

package jail

import (
	"math"
	"slices"

	"golang.org/x/sys/unix"
)

// A verdict is a piece of seccomp program that always ends by returning.
type verdict []unix.SockFilter

var (
	allowed  = returns(unix.SECCOMP_RET_ALLOW)
	fatal    = returns(unix.SECCOMP_RET_KILL_PROCESS)
	referred = returns(unix.SECCOMP_RET_USER_NOTIF) // to the supervisor
	denied   = fails(unix.EPERM)
	missing  = fails(unix.ENOSYS) // so that a library tries an older way
)

func returns(action uint32) verdict { return verdict{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func fails(errno unix.Errno) verdict { return returns(unix.SECCOMP_RET_ERRNO | uint32(errno)) } //nolint:gosec // a small number

// A word is the offset of 32 bits in the kernel's seccomp_data.
type word uint32

const number, architecture word = 0, 4

func low(arg word) word { return 16 + 8*arg }

func (w word) load() verdict {
	return verdict{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(w)}}
}

func op(code uint16, k uint32) unix.SockFilter { return unix.SockFilter{Code: code, K: k} }

// jump skips over instructions, by whether a test holds.
func jump(test uint16, k uint32, ifTrue, ifFalse int) unix.SockFilter {
	if max(ifTrue, ifFalse) > math.MaxUint8 {
		panic("jail: a jump is too long")
	}
	return unix.SockFilter{Code: unix.BPF_JMP | test, K: k, Jt: uint8(ifTrue), Jf: uint8(ifFalse)} //nolint:gosec // checked above
}

func (w word) oneOf(values []uint32, then, otherwise verdict) verdict {
	v, last := w.load(), len(values)-1
	for i, value := range values[:last] {
		v = append(v, jump(unix.BPF_JEQ, value, last-i, 0))
	}
	return slices.Concat(v, verdict{jump(unix.BPF_JEQ, values[last], 0, len(then))}, then, otherwise)
}

func (w word) is(value uint32, then, otherwise verdict) verdict {
	return w.oneOf([]uint32{value}, then, otherwise)
}

func (w word) hasAny(bits uint32, then, otherwise verdict) verdict {
	return slices.Concat(w.load(), verdict{jump(unix.BPF_JSET, bits, 0, len(then))}, then, otherwise)
}

// A rule gives one verdict to some system calls.
type rule struct {
	verdict
	calls []uint32
}

func on(v verdict, calls ...uint32) rule { return rule{v, calls} }

// compile returns a filter that allows the plain calls, judges others by the rules,
// and takes the rest as missing.
func compile(plain []uint32, rules []rule) verdict {
	rest := missing
	for _, r := range rules {
		rest = number.oneOf(r.calls, r.verdict, rest)
	}
	return slices.Concat(architecture.load(), verdict{jump(unix.BPF_JEQ, auditArch, 1, 0)}, fatal, allowAll(plain), rest)
}

// allowAll goes on to what follows unless the call is one of these. It looks the
// number up in a bitmap, since the kernel's time to install a filter grows with its length.
func allowAll(calls []uint32) verdict {
	masks := make([]uint32, slices.Max(calls)/32+1)
	for _, call := range calls {
		masks[call/32] |= 1 << (call % 32)
	}
	const toX = unix.BPF_MISC | unix.BPF_TAX
	v := slices.Concat( // X = 1 << (number % 32); A = number / 32
		number.load(), verdict{op(unix.BPF_ALU|unix.BPF_AND, 31), op(toX, 0), op(unix.BPF_LD|unix.BPF_IMM, 1), op(unix.BPF_ALU|unix.BPF_LSH|unix.BPF_X, 0), op(toX, 0)},
		number.load(), verdict{op(unix.BPF_ALU|unix.BPF_RSH, 5)})
	for i, mask := range masks {
		after := 3 * (len(masks) - 1 - i) // instructions for the other masks
		v = append(v, jump(unix.BPF_JEQ, uint32(i), 0, 2), op(unix.BPF_LD|unix.BPF_IMM, mask), jump(unix.BPF_JSET|unix.BPF_X, 0, after+1, after+2))
	}
	return slices.Concat(v, verdict{op(unix.BPF_JMP|unix.BPF_JA, 1)}, allowed)
}
