package session

import (
	"errors"
	"regexp"
	"strconv"
)

// inTransaction is ER_CANT_CHANGE_TX_CHARACTERISTICS.
const inTransaction = 1568

// A ServerError is what MySQL or MariaDB said of a statement.
type ServerError struct {
	Number  int
	State   string // the SQLSTATE, which older drivers leave out
	Message string
}

// serverErrorText is how the driver prints one. To ask for its type would register the driver.
var serverErrorText = regexp.MustCompile(`(?s)^Error (\d{4,5})(?: \((\w{5})\))?: (.*)$`)

// AsServerError finds the server's error in a chain, and reports whether there is one.
func AsServerError(err error) (ServerError, bool) {
	for ; err != nil; err = errors.Unwrap(err) {
		if parts := serverErrorText.FindStringSubmatch(err.Error()); parts != nil {
			number, _ := strconv.Atoi(parts[1])
			return ServerError{Number: number, State: parts[2], Message: parts[3]}, true
		}
	}
	return ServerError{}, false
}

// ErrorNumber returns zero unless the server sent the error.
func ErrorNumber(err error) int {
	server, _ := AsServerError(err)
	return server.Number
}
