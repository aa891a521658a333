// Package netname parses and matches the names of things on a network: URLs, hosts, IP
// addresses and email addresses. It does no I/O.
//
// Start at [Origins], the engine of allowlist.Hosts, or at [Recipients], the engine of
// allowlist.Recipients. Each answers two questions:
//
//   - Check is for a caller that goes on to use the canonical form that Check returns. Only
//     that one reading of the text matters.
//   - Match is for a caller that hands the original text to another program. It considers how
//     other clients and servers could read the text, and is in doubt if they could disagree.
//
// [ParseURL] and parseMailbox make the canonical forms. The other readings of a URL are in
// written.go and loose.go. [MayConnect] is the test of an IP address that prevents SSRF.
package netname
