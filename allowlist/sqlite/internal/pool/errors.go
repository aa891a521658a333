package pool

import (
	"errors"
	"reflect"
	"regexp"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
)

// catchExhaustion turns the panic by which ncruces reports that it is out of memory into
// [private.ErrExhausted]. Any other goes on. The caller defers it.
func catchExhaustion(err *error) {
	switch cause := recover(); {
	case cause == nil:
	case isExhaustion(cause):
		*err = private.ErrExhausted
	default:
		panic(cause)
	}
}

func isExhaustion(cause any) bool {
	err, isError := cause.(error)
	return isError && err.Error() == "sqlite3: out of memory"
}

// moderncMessage matches how modernc frames SQLite's words.
var moderncMessage = regexp.MustCompile(`(?s)\A(?:SQL logic error: )?(.*) \(\d+\)\z`)

// Explain returns SQLite's primary code and its own words, from the error of any driver.
// For an error that is not SQLite's, the code is zero.
func Explain(err error) (sqlite3.ErrorCode, string) {
	if code, isNcruces := errors.AsType[sqlite3.ErrorCode](err); isNcruces {
		return code, private.Message(err)
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if modernc, hasCode := err.(interface{ Code() int }); hasCode {
			return primary(int64(modernc.Code())), moderncMessage.ReplaceAllString(err.Error(), "$1")
		}
		if code, isMattn := codeField(err); isMattn {
			return primary(code), err.Error()
		}
	}
	return 0, ""
}

// codeField reads the code of mattn's error, which has no method for it.
func codeField(err error) (int64, bool) {
	fields := reflect.ValueOf(err)
	if fields.Kind() != reflect.Struct {
		return 0, false
	}
	code := fields.FieldByName("ExtendedCode")
	if !code.IsValid() || !code.CanInt() {
		return 0, false
	}
	return code.Int(), true
}

func primary(extended int64) sqlite3.ErrorCode {
	const primaryBits = 0xFF
	return sqlite3.ErrorCode(extended & primaryBits)
}

// IsMistake reports whether SQLite found fault with a statement or a definition, as against the connection.
func IsMistake(err error) bool {
	code, _ := Explain(err)
	return code == sqlite3.ERROR
}
