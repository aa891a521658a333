package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// A state is what a connection had before the session.
type state struct {
	server, id  string
	database    string
	isMariaDB   bool
	hasVariable bool

	readOnly, timeout, autocommit, selectLimit, quoteNames, concatLimit string // numbers
	autoIsNull, warningLimit                                            string // numbers
	sqlMode, client, results, collation                                 string // names; results may be NULL
}

const serverIdentity = "CAST(CONCAT_WS(':', @@hostname, @@port, @@server_id) AS BINARY)"

// stateQuery reads the same under any character set and sql_mode. Each product runs only its own
// executable comment. It takes an expression that is 1 if the user variable is set.
const stateQuery = `SELECT ` + serverIdentity + ` s, CAST(DATABASE() AS BINARY) d, CAST(CONCAT_WS(';', CONNECTION_ID(), %s,
	/*M! 1, @@tx_read_only+0, @@max_statement_time, */ /*!80000 0, @@transaction_read_only+0, @@max_execution_time, */
	@@autocommit+0, @@sql_select_limit, @@sql_quote_show_create+0,
	@@sql_mode, @@character_set_client, IFNULL(@@character_set_results, 'NULL'), @@collation_connection, @@group_concat_max_len,
	@@sql_auto_is_null+0, @@max_error_count) AS BINARY) v LIMIT 1`

// plainSettings matches values that are safe to write into a statement.
var plainSettings = regexp.MustCompile(`^[\w.,;]+$`)

func (s *Session) readState(ctx context.Context, variable string) (state, error) {
	hasVariable := "0"
	if variable != "" {
		hasVariable = "@" + variable + " IS NOT NULL"
	}
	rows, err := s.Texts(ctx, strings.Replace(stateQuery, "%s", hasVariable, 1))
	if err != nil {
		return state{}, err
	}
	if len(rows) != 1 {
		return state{}, errors.New("the server did not give its settings")
	}

	const settingCount = 15
	settings := rows[0][2]
	v := strings.Split(settings, ";")
	if len(v) != settingCount || !plainSettings.MatchString(settings) {
		return state{}, fmt.Errorf("the server is neither MySQL 8 or later nor MariaDB; its settings are %q", settings)
	}
	return state{
		server: rows[0][0], database: rows[0][1], id: v[0], hasVariable: v[1] == "1", isMariaDB: v[2] == "1",
		readOnly: v[3], timeout: v[4], autocommit: v[5], selectLimit: v[6], quoteNames: v[7],
		sqlMode: v[8], client: v[9], results: v[10], collation: v[11], concatLimit: v[12],
		autoIsNull: v[13], warningLimit: v[14],
	}, nil
}

// A setting is a variable of the session, with two values as SQL writes them.
type setting struct{ name, found, wanted string }

// assignments returns the parts of a SET that applies a setup, and of one that undoes it.
func (found state) assignments(setup Setup) (apply, undo []string) {
	readOnly := "transaction_read_only"
	timeout := "max_execution_time"
	if found.isMariaDB {
		readOnly = "tx_read_only"
		timeout = "max_statement_time"
	}

	// Without SESSION, this fails within a transaction, to which the session's value would not apply.
	apply = []string{"@@" + readOnly + "=1", "SESSION " + readOnly + "=1"}
	undo = []string{"SESSION " + readOnly + "=" + found.readOnly}

	for _, s := range []setting{
		{"autocommit", found.autocommit, "1"},
		{timeout, found.timeout, found.timeoutValue(setup.Timeout)},
		{"sql_select_limit", found.selectLimit, selectLimitValue(setup.MaxRows)},
		{"group_concat_max_len", found.concatLimit, atLeast(found.concatLimit, setup.MaxValueBytes)},
		{"max_error_count", found.warningLimit, found.warningLimitValue(setup.KeepsWarnings)},
		{"sql_auto_is_null", found.autoIsNull, "0"}, // or IS NULL finds the row that the connection last inserted
		{"sql_quote_show_create", found.quoteNames, "1"},
		{"sql_mode", modeValue(found.sqlMode), modeValue(withHarmlessModes(found.sqlMode))},
		{"character_set_client", nameValue(found.client), "'utf8mb4'"},
		{"character_set_results", nameValue(found.results), "'utf8mb4'"},
		{"collation_connection", nameValue(found.collation), nameValue(unicodeCollation(found.collation))},
	} {
		if s.found != s.wanted {
			apply = append(apply, "SESSION "+s.name+"="+s.wanted)
			undo = append(undo, "SESSION "+s.name+"="+s.found)
		}
	}

	if setup.Variable != "" {
		apply = append(apply, assignment(setup.Variable, setup.Value))
		undo = append(undo, "@"+setup.Variable+"=NULL")
	}
	return apply, undo
}

func assignment(variable, value string) string {
	return fmt.Sprintf("@%s=_utf8mb4 x'%x'", variable, value)
}

// SetVariable gives the user variable of the [Setup] another value.
func (s *Session) SetVariable(ctx context.Context, variable, value string) error {
	return s.Exec(ctx, "SET "+assignment(variable, value))
}

// timeoutValue is in seconds on MariaDB, and in milliseconds on MySQL.
func (found state) timeoutValue(timeout time.Duration) string {
	if timeout == 0 {
		return found.timeout
	}
	milliseconds := min(timeout.Milliseconds()+1, math.MaxInt32) // zero would mean no timeout
	if found.isMariaDB {
		return fmt.Sprintf("%d.%03d", milliseconds/1000, milliseconds%1000)
	}
	return strconv.FormatInt(milliseconds, 10)
}

// warningLimitValue leaves MySQL's as it is, since only an administrator may set it there.
func (found state) warningLimitValue(keepsWarnings bool) string {
	if !keepsWarnings || !found.isMariaDB {
		return found.warningLimit
	}
	return strconv.Itoa(MaxWarnings)
}

// atLeast keeps a limit that is high enough.
func atLeast(found string, needed int) string {
	limit, err := strconv.Atoi(found)
	if err != nil || limit >= needed { // an error means that it is beyond an int
		return found
	}
	return strconv.Itoa(needed)
}

func selectLimitValue(maxRows int) string {
	if maxRows == 0 {
		return strconv.FormatUint(math.MaxUint64, 10)
	}
	return strconv.Itoa(maxRows)
}

// harmlessModes change what a query computes or may say, but not how its text is read. They
// are kept, so that a query gives what it would directly. Any other, known or not, is turned off.
var harmlessModes = dialect.Words(`
	ALLOW_INVALID_DATES ERROR_FOR_DIVISION_BY_ZERO NO_AUTO_CREATE_USER NO_AUTO_VALUE_ON_ZERO NO_ENGINE_SUBSTITUTION
	NO_UNSIGNED_SUBTRACTION NO_ZERO_DATE NO_ZERO_IN_DATE ONLY_FULL_GROUP_BY PAD_CHAR_TO_FULL_LENGTH
	STRICT_ALL_TABLES STRICT_TRANS_TABLES TIME_ROUND_FRACTIONAL TIME_TRUNCATE_FRACTIONAL TRADITIONAL`)

func withHarmlessModes(sqlMode string) string {
	modes := strings.Split(sqlMode, ",")
	modes = slices.DeleteFunc(modes, func(mode string) bool { return !harmlessModes[mode] })
	return strings.Join(modes, ",")
}

// modeValue writes no modes as 0, since one of MariaDB's modes makes an empty string NULL.
func modeValue(sqlMode string) string {
	if sqlMode == "" {
		return "0"
	}
	return nameValue(sqlMode)
}

func nameValue(name string) string {
	if name == "NULL" {
		return name
	}
	return "'" + name + "'"
}

// unicodeCollation keeps the connection's way to compare text, if it is one of utf8mb4.
func unicodeCollation(collation string) string {
	if strings.HasPrefix(collation, "utf8mb4_") {
		return collation
	}
	return "utf8mb4_general_ci"
}
