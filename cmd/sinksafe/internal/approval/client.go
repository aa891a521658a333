package approval

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// ErrNoGateway says that nothing serves the file.
var ErrNoGateway = errors.New("no gateway is running with this file")

// List returns the calls that the holder of a token may answer, from every gateway with this
// state directory. The first to expire comes first.
func List(state, token string) ([]Call, error) {
	responses, err := askAll(state, request{Token: token})
	if err != nil {
		return nil, err
	}
	var calls []Call
	for _, r := range responses {
		if r.Error != "" {
			return nil, errors.New(r.Error)
		}
		calls = append(calls, r.Calls...)
	}
	slices.SortFunc(calls, byExpiry)
	return calls, nil
}

// Send gives an answer to the gateway at which its call waits.
func Send(state, token string, answer Answer) error {
	responses, err := askAll(state, request{Token: token, Answer: &answer})
	if err != nil {
		return err
	}
	err = ErrNotWaiting
	for _, r := range responses {
		if r.Error == "" {
			return nil
		}
		if r.Error != ErrNotWaiting.Error() {
			err = errors.New(r.Error)
		}
	}
	return err
}

// askAll returns the response of each gateway that gives one. It is an error if none does.
func askAll(state string, req request) ([]response, error) {
	directory := socketDirectory(state)
	entries, err := os.ReadDir(directory)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}

	var responses []response
	failure := ErrNoGateway
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), socketSuffix) {
			continue
		}
		socket := shortened(filepath.Join(directory, entry.Name()))
		r, err := ask(socket, req)
		switch {
		case err == nil:
			responses = append(responses, r)
		case errors.Is(err, syscall.ECONNREFUSED): // its gateway was killed
		default:
			failure = err
		}
	}
	if responses == nil {
		return nil, failure
	}
	return responses, nil
}

func ask(socket string, req request) (response, error) {
	conn, err := net.DialTimeout("unix", socket, exchangeTimeout)
	if err != nil {
		return response{}, err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(exchangeTimeout))
	if err := json.NewEncoder(conn).Encode(req); err != nil {
		return response{}, err
	}
	var r response
	err = json.NewDecoder(conn).Decode(&r)
	return r, err
}
