package smtp

import (
	"errors"

	"github.com/wneessen/go-mail"
)

// The replies of RFC 5321 that are told apart.
const (
	noReply        = 0
	firstPermanent = 500
	tooMuchData    = 552
)

// An unsentError is a failure after which the server cannot have the message.
type unsentError struct {
	reason string // with no address, and none of the server's words
	cause  error
}

func (e *unsentError) Error() string { return e.cause.Error() }
func (e *unsentError) Unwrap() error { return e.cause }

// ForModel returns what sink.Mail says of the failure.
func (e *unsentError) ForModel() string { return "the message was not sent: " + e.reason }

// markIfUnsent marks an error that shows that the server does not have the message. It returns
// any other as it is.
func markIfUnsent(err error) error {
	failure, ok := errors.AsType[*mail.SendError](err)
	if !ok {
		return err
	}
	switch failure.Reason { //nolint:exhaustive // the rest stay in doubt
	case mail.ErrConnCheck, mail.ErrSMTPMailFrom, mail.ErrSMTPRcptTo, mail.ErrSMTPData: // before the data
		return &unsentError{reasonFor(failure), err}
	case mail.ErrSMTPDataClose: // after the data, where only a reply shows that it was refused
		if failure.ErrorCode() != noReply {
			return &unsentError{reasonFor(failure), err}
		}
	}
	return err
}

func reasonFor(failure *mail.SendError) string {
	reply := failure.ErrorCode()
	switch {
	case reply == noReply:
		return "the connection to the mail server failed; it can be sent again"
	case reply < firstPermanent:
		return "the mail server cannot take it now; it can be sent again later"
	case failure.Reason == mail.ErrSMTPRcptTo:
		return "the mail server refused a recipient, and nobody got it; check the addresses"
	case reply == tooMuchData:
		return "it is too large for the mail server; shorten it"
	default:
		return "the mail server refused it"
	}
}
