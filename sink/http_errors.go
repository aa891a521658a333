package sink

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/url"
	"syscall"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The steps of a request that come before anything is sent.
var (
	errLookup  = errors.New("cannot look up")
	errConnect = errors.New("cannot connect to")
)

// A requestError is the failure of a request. Its text is for the program, and may name the
// host or quote the server.
type requestError struct {
	text  string
	cause error
}

func (e *requestError) Error() string { return e.text }
func (e *requestError) Unwrap() error { return e.cause }

// Timeout is what a *url.Error asks of the error that it holds.
func (e *requestError) Timeout() bool {
	network, ok := errors.AsType[net.Error](e.cause)
	return ok && network.Timeout()
}

// ForModel is what a gate shows: the kind of failure, in fixed words.
func (e *requestError) ForModel() string {
	const inDoubt = "; the server may have acted on it"
	op, isNetwork := errors.AsType[*net.OpError](e)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](e)
	_, isNotTLS := errors.AsType[tls.RecordHeaderError](e)
	switch {
	case isNetwork && op.Op == "proxyconnect":
		return "the proxy cannot be reached"
	case errors.Is(e, errLookup):
		return "the host's name did not resolve"
	case errors.Is(e, syscall.ECONNREFUSED):
		return "the server refused the connection"
	case errors.Is(e, errConnect):
		return "the server cannot be reached"
	case isCertificate:
		return "the server's certificate is not valid for it, has expired or is not trusted"
	case isNotTLS:
		return "the server did not answer in TLS"
	case errors.Is(e, context.Canceled):
		return "the request was cancelled" + inDoubt
	case errors.Is(e, context.DeadlineExceeded), e.Timeout():
		return "the request timed out" + inDoubt
	case errors.Is(e, io.EOF), errors.Is(e, io.ErrUnexpectedEOF), errors.Is(e, syscall.ECONNRESET), errors.Is(e, syscall.EPIPE):
		return "the server hung up before it had answered the request in full" + inDoubt
	default:
		return "the request could not be completed" + inDoubt
	}
}

// failedAt returns the error of a step such as errLookup. It leaves the cause's text out,
// since that holds addresses such as the name server's.
func failedAt(step error, host string, cause error) error {
	return &requestError{step.Error() + " " + refuse.Quote(host), errors.Join(step, cause)}
}

// failedRequest gives the error of a round trip, or of reading its body, words for a model.
func failedRequest(err error) error {
	if sinksafe.Code(err) != "" {
		return clipped(err)
	}
	return clipped(&requestError{err.Error(), err})
}

// withoutURL strips the URL from a client's error, since a server may have chosen it.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return clipped(e.Err)
	}
	return err
}

// withoutAddresses strips the addresses of a connection from its error, since they tell of
// the operator's network: this host's own, and the proxy's.
func withoutAddresses(err error) error {
	op, isNetwork := errors.AsType[*net.OpError](err)
	_, isWorded := errors.AsType[*requestError](err)
	if !isNetwork || isWorded {
		return err
	}
	cause := op.Err
	for errors.As(cause, &op) {
		cause = op.Err
	}
	reason := cause.Error()
	if _, isLookup := errors.AsType[*net.DNSError](cause); isLookup { // its text names the name server
		reason = "the proxy's name did not resolve"
	}
	return &requestError{"the connection failed: " + reason, err}
}

// clipped cuts short an error that may quote what a server sent.
func clipped(err error) error {
	if r, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		return r
	}
	if text := refuse.Clip(err.Error(), 200); text != err.Error() {
		return &requestError{text, err}
	}
	return err
}
