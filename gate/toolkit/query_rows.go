package toolkit

import (
	"context"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/modeltext"
	"github.com/sinksafe/sinksafe/internal/prescreen"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/sink"
)

// rowsFrameBytes is room for a result's keys and for the note on its cut.
const rowsFrameBytes = 240

// A jsonRow has each value of a row as JSON.
type jsonRow []string

func (r jsonRow) String() string { return "[" + strings.Join(r, ",") + "]" }

// showRows returns a result as one JSON document, with the columns' names once and a line for
// each row. JSON keeps null apart from text, and text apart from numbers.
func showRows(ctx context.Context, result sink.Result, maxBytes int) (string, error) {
	columns, err := encodeRow(result.Columns)
	if err != nil {
		return "", err
	}
	room := max(maxBytes-rowsFrameBytes, minExcerptBytes) - len(columns.String())
	if room < 0 {
		return "", tooManyColumns()
	}

	var lines []string
	var cut string
	if result.Truncated {
		cut = noteMoreRows(len(result.Rows), countRows(result))
	}
	for _, values := range result.Rows {
		row, err := screenRow(ctx, columns, values)
		if err != nil {
			return "", err
		}
		line := "\n" + row.String()
		if len(line) < room {
			room -= len(line) + len(",")
			lines = append(lines, line)
			continue
		}
		if len(lines) > 0 {
			cut = noteMoreRows(len(lines), countRows(result))
			break
		}

		row, err = shortenRow(row, room)
		if err != nil {
			return "", err
		}
		lines = append(lines, "\n"+row.String())
		cut = "only row 1 of " + countRows(result) + " is shown, and each value that ends in " + shortenedMark + " is not whole; read those in parts with substr"
		break
	}

	document := `{"columns":` + columns.String() + `,"rows":[` + strings.Join(lines, ",") + "]"
	if cut != "" {
		document += ",\n" + `"cut":` + strconv.Quote(cut)
	}
	return document + "}", nil
}

func countRows(result sink.Result) string {
	if result.Truncated {
		return "more than " + strconv.Itoa(len(result.Rows))
	}
	return strconv.Itoa(len(result.Rows))
}

func noteMoreRows(shown int, total string) string {
	return "the result has " + total + " rows, and " + refuse.MoreRows(shown)
}

func tooManyColumns() error {
	return refuse.New(sinksafe.CodeTooLarge, "the result has too many columns to show; select fewer")
}

func encodeRow[T any](values []T) (jsonRow, error) {
	row := make(jsonRow, len(values))
	for i, value := range values {
		var exact any = value
		if text, ok := exact.(string); ok { // SQLite's need not be UTF-8, and JSON would lose those bytes
			exact = []byte(text)
		}
		encoded, err := modeltext.JSON(exact)
		if err != nil {
			return nil, err
		}
		row[i] = encoded
	}
	return row, nil
}

// screenRow has a row screened as an object, since a column's name can be the label that gives a
// secret away, and the result has no names beside its values.
func screenRow(ctx context.Context, columns jsonRow, values []any) (jsonRow, error) {
	row, err := encodeRow(values)
	if err != nil {
		return nil, err
	}
	members := make([]string, len(row))
	for i, value := range row {
		members[i] = columns[i] + ":" + value
	}
	object := "{" + strings.Join(members, ",") + "}"
	screened, err := prescreen.Text(ctx, object)
	if err != nil {
		return nil, err
	}
	if screened == object {
		return row, nil
	}
	return valuesOf(screened)
}

// valuesOf returns the values of a JSON object in order. Two columns may have one name.
func valuesOf(object string) (jsonRow, error) {
	decoder := jsontext.NewDecoder(strings.NewReader(object), jsontext.AllowDuplicateNames(true))
	if _, err := decoder.ReadToken(); err != nil {
		return nil, err
	}
	var row jsonRow
	for decoder.PeekKind() != '}' {
		if _, err := decoder.ReadToken(); err != nil { // the name
			return nil, err
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		row = append(row, string(value))
	}
	return row, nil
}

const shortenedMark = "[cut]"

// shortenRow fits a row in room, by cutting its longest texts to one length.
func shortenRow(row jsonRow, room int) (jsonRow, error) {
	const leastShare = 40 // which no number or time is over
	sizeWith := func(share int) int {
		size := len("\n[]")
		for _, value := range row {
			size += min(len(value), share) + len(",")
		}
		return size
	}
	share := sort.Search(room, func(share int) bool { return sizeWith(share) > room }) - 1
	if share < leastShare {
		return nil, tooManyColumns()
	}

	shortened := slices.Clone(row)
	for i, value := range row {
		if len(value) <= share {
			continue
		}
		var err error
		shortened[i], err = shortenString(value, share)
		if err != nil {
			return nil, err
		}
	}
	return shortened, nil
}

// shortenString cuts a JSON string, so that it has at most size bytes with its escapes.
func shortenString(encoded string, size int) (string, error) {
	var text string
	if err := json.Unmarshal([]byte(encoded), &text); err != nil {
		return "", err
	}
	room := size - len(`""`) - len(shortenedMark)
	for {
		shortened, err := modeltext.JSON(startWithin(text, room) + shortenedMark)
		if err != nil || len(shortened) <= size {
			return shortened, err
		}
		room = min(room*size/len(shortened), room-1)
	}
}
