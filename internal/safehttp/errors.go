package safehttp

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

// maxErrorBytes is the limit on the text of an error, which may quote what a server sent.
const maxErrorBytes = 200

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
	netErr, ok := errors.AsType[net.Error](e.cause)
	return ok && netErr.Timeout()
}

// ForModel returns what a gate shows to the model: the kind of failure, in fixed words.
func (e *requestError) ForModel() string {
	const mayHaveActed = "; the server may have acted on it"
	switch {
	case isProxyFailure(e):
		return "the proxy cannot be reached"
	case errors.Is(e, errLookup):
		return "the host's name did not resolve"
	case errors.Is(e, syscall.ECONNREFUSED):
		return "the server refused the connection"
	case errors.Is(e, errConnect):
		return "the server cannot be reached"
	case wraps[*tls.CertificateVerificationError](e):
		return "the server's certificate is not valid for it, has expired or is not trusted"
	case wraps[tls.RecordHeaderError](e):
		return "the server did not answer in TLS"
	case errors.Is(e, context.Canceled):
		return "the request was cancelled" + mayHaveActed
	case errors.Is(e, context.DeadlineExceeded), e.Timeout():
		return "the request timed out" + mayHaveActed
	case isHangUp(e):
		return "the server hung up before it had answered the request in full" + mayHaveActed
	default:
		return "the request could not be completed" + mayHaveActed
	}
}

// DescribeFailure returns the model's words for an error of [Sender.Transport] or [Sender.Dial].
func DescribeFailure(err error) string { return (&requestError{cause: err}).ForModel() }

// wraps reports whether err is or wraps an error of type E.
func wraps[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func isProxyFailure(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "proxyconnect"
}

func isHangUp(err error) bool {
	for _, hangUp := range []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE} {
		if errors.Is(err, hangUp) {
			return true
		}
	}
	return false
}

// failedAt returns the error of a step such as errLookup. It leaves the cause's text out,
// since that holds addresses such as the name server's.
func failedAt(step error, host string, cause error) error {
	return &requestError{
		text:  step.Error() + " " + refuse.Quote(host),
		cause: errors.Join(step, cause),
	}
}

// explainFailure gives the error of a round trip, or of reading its body, words for the model.
// A rejection has its own.
func explainFailure(err error) error {
	if sinksafe.Code(err) == "" {
		err = &requestError{text: err.Error(), cause: err}
	}
	return shorten(err)
}

// WithoutURL strips the URL from the error of an http.Client, since a server may have chosen it.
func WithoutURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return shorten(urlErr.Err)
	}
	return err
}

// withoutAddresses strips the addresses of a connection from its error, since they reveal the
// operator's network: this host's own address, and the proxy's.
func withoutAddresses(err error) error {
	if !wraps[*net.OpError](err) || wraps[*requestError](err) {
		return err
	}
	cause := innermostCause(err)
	reason := cause.Error()
	if wraps[*net.DNSError](cause) { // its text names the name server
		reason = "the proxy's name did not resolve"
	}
	return &requestError{text: "the connection failed: " + reason, cause: err}
}

// innermostCause peels off every *net.OpError, each of which prints addresses.
func innermostCause(err error) error {
	for {
		op, ok := errors.AsType[*net.OpError](err)
		if !ok {
			return err
		}
		err = op.Err
	}
}

// shorten returns the rejection in err, or else err with its text within the limit.
func shorten(err error) error {
	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		return rejection
	}
	text := err.Error()
	if len(text) <= maxErrorBytes {
		return err
	}
	return &requestError{text: refuse.Clip(text, maxErrorBytes), cause: err}
}
