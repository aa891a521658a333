//go:build linux && (amd64 || arm64)

package jail

import (
	"math"
	"slices"

	"golang.org/x/sys/unix"
)

// This file assembles classic BPF for seccomp; see seccomp(2). The rules are in syscalls.go.

// A verdict is a piece of seccomp program that always ends by returning.
type verdict []unix.SockFilter

var (
	allowed  = returns(unix.SECCOMP_RET_ALLOW)
	fatal    = returns(unix.SECCOMP_RET_KILL_PROCESS)
	referred = returns(unix.SECCOMP_RET_USER_NOTIF) // to the supervisor
	denied   = fails(unix.EPERM)
	missing  = fails(unix.ENOSYS) // so that a library tries an older way
	ignored  = fails(0)           // the call does nothing, and returns success
)

func returns(action uint32) verdict {
	return verdict{instruction(unix.BPF_RET|unix.BPF_K, action)}
}

func fails(errno unix.Errno) verdict {
	return returns(unix.SECCOMP_RET_ERRNO | uint32(errno)) //nolint:gosec // a small number
}

// A word is the offset of 32 bits in the kernel's seccomp_data.
type word uint32

const (
	callNumber    word = 0
	architecture  word = 4
	firstArgument word = 16
	argumentBytes      = 8
)

// arg returns the low 32 bits of a call's argument, counting from 0. Both architectures are
// little-endian. A rule cannot see the high bits.
func arg(index word) word { return firstArgument + argumentBytes*index }

// load puts w in the accumulator, A.
func (w word) load() unix.SockFilter {
	return instruction(unix.BPF_LD|unix.BPF_W|unix.BPF_ABS, uint32(w))
}

func instruction(code uint16, operand uint32) unix.SockFilter {
	return unix.SockFilter{Code: code, K: operand}
}

// jump tests A, and skips ifTrue or ifFalse instructions.
func jump(test uint16, operand uint32, ifTrue, ifFalse int) unix.SockFilter {
	if max(ifTrue, ifFalse) > math.MaxUint8 {
		panic("jail: a jump is too long")
	}
	return unix.SockFilter{Code: unix.BPF_JMP | test, K: operand, Jt: uint8(ifTrue), Jf: uint8(ifFalse)} //nolint:gosec // checked above
}

// oneOf gives the verdict then if w is among the values.
func (w word) oneOf(values []uint32, then, otherwise verdict) verdict {
	tests := verdict{w.load()}
	last := len(values) - 1
	for i, value := range values[:last] {
		laterTests := last - i
		tests = append(tests, jump(unix.BPF_JEQ, value, laterTests, 0))
	}
	tests = append(tests, jump(unix.BPF_JEQ, values[last], 0, len(then)))
	return slices.Concat(tests, then, otherwise)
}

// is gives the verdict then if w equals value.
func (w word) is(value uint32, then, otherwise verdict) verdict {
	return w.oneOf([]uint32{value}, then, otherwise)
}

// hasAny gives the verdict then if w has any of the bits.
func (w word) hasAny(bits uint32, then, otherwise verdict) verdict {
	test := verdict{w.load(), jump(unix.BPF_JSET, bits, 0, len(then))}
	return slices.Concat(test, then, otherwise)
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
	others := missing
	for _, r := range rules {
		others = callNumber.oneOf(r.calls, r.verdict, others)
	}
	// The same number is another call on another architecture, such as 32-bit x86.
	checkArchitecture := verdict{architecture.load(), jump(unix.BPF_JEQ, auditArch, len(fatal), 0)}
	return slices.Concat(checkArchitecture, fatal, allowAll(plain), others)
}

// A bitmap of calls is a list of masks, with one bit for each call.
const (
	log2MaskBits = 5
	maskBits     = 1 << log2MaskBits
)

// allowAll allows the calls, and for any other goes on to what follows it. It looks the
// number up in a bitmap, since the kernel's time to install a filter grows with its length.
func allowAll(calls []uint32) verdict {
	masks := make([]uint32, slices.Max(calls)/maskBits+1)
	for _, call := range calls {
		masks[call/maskBits] |= 1 << (call % maskBits)
	}

	copyAToX := instruction(unix.BPF_MISC|unix.BPF_TAX, 0)
	program := verdict{
		// X = 1 << (number % maskBits), the call's bit.
		callNumber.load(),
		instruction(unix.BPF_ALU|unix.BPF_AND, maskBits-1),
		copyAToX,
		instruction(unix.BPF_LD|unix.BPF_IMM, 1),
		instruction(unix.BPF_ALU|unix.BPF_LSH|unix.BPF_X, 0),
		copyAToX,
		// A = number / maskBits, the index of its mask.
		callNumber.load(),
		instruction(unix.BPF_ALU|unix.BPF_RSH, log2MaskBits),
	}
	const instructionsPerMask = 3
	for i, mask := range masks {
		laterMasks := len(masks) - 1 - i
		toAllowed := instructionsPerMask*laterMasks + 1 // past those, and past skipAllowed
		program = append(program,
			jump(unix.BPF_JEQ, uint32(i), 0, instructionsPerMask-1),
			instruction(unix.BPF_LD|unix.BPF_IMM, mask),
			jump(unix.BPF_JSET|unix.BPF_X, 0, toAllowed, toAllowed+len(allowed)),
		)
	}
	skipAllowed := instruction(unix.BPF_JMP|unix.BPF_JA, 1) // for a number past the last mask
	program = append(program, skipAllowed)
	return append(program, allowed...)
}
