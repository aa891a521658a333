package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
)

const (
	requestTimeout   = 10 * time.Minute
	maxResponseBytes = 16 << 20
	maxAttempts      = 3
	maxRetryDelay    = time.Minute
)

// An endpoint is a model behind an OpenAI-compatible API.
type endpoint struct {
	url, model, key string
	client          *http.Client
}

func newEndpoint(baseURL, model, key string) (endpoint, error) {
	const path = "/chat/completions"
	u, err := url.Parse(baseURL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return endpoint{}, errors.New("the endpoint's URL must start with http:// or https://")
	}
	if !strings.HasSuffix(u.Path, path) {
		u = u.JoinPath(path)
	}
	return endpoint{url: u.String(), model: model, key: key, client: &http.Client{Timeout: requestTimeout}}, nil
}

// reply implements model. It tries again if the server is busy.
func (e endpoint) reply(ctx context.Context, history []message, tools []gate.Tool) (reply, error) {
	request, err := e.encode(history, tools)
	if err != nil {
		return reply{}, err
	}
	for attempt := 1; ; attempt++ {
		r, err := e.post(ctx, request)
		if err != nil {
			return reply{}, err
		}
		if !r.isBusy() || attempt == maxAttempts {
			return r.decode()
		}
		select {
		case <-time.After(r.retryDelay(attempt)):
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
}

// encode offers the tools without strict mode, which not every server has. The gate enforces
// their schemas either way.
func (e endpoint) encode(history []message, tools []gate.Tool) ([]byte, error) {
	var offered []any
	for _, tool := range tools {
		parameters, err := tool.Export(schema.NonStrict)
		if err != nil {
			return nil, err
		}
		function := map[string]any{"name": tool.Name(), "description": tool.Description(), "parameters": parameters}
		offered = append(offered, map[string]any{"type": "function", "function": function})
	}
	return json.Marshal(map[string]any{"model": e.model, "messages": history, "tools": offered})
}

func (e endpoint) post(ctx context.Context, document []byte) (response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(document))
	if err != nil {
		return response{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		req.Header.Set("Authorization", "Bearer "+e.key)
	}
	resp, err := e.client.Do(req)
	if err != nil {
		return response{}, err
	}
	defer resp.Body.Close()

	body, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxResponseBytes))
	if err != nil {
		return response{}, fmt.Errorf("reading the endpoint's response: %w", err)
	}
	return response{status: resp.StatusCode, retryAfter: resp.Header.Get("Retry-After"), body: body}, nil
}

type response struct {
	status     int
	retryAfter string
	body       []byte
}

func (r response) isBusy() bool {
	return r.status == http.StatusTooManyRequests || r.status >= http.StatusInternalServerError
}

// retryDelay returns the time that the server asks for, or else a second for each attempt so far.
func (r response) retryDelay(attempt int) time.Duration {
	seconds, err := strconv.Atoi(r.retryAfter)
	if err != nil {
		seconds = attempt
	}
	return min(time.Duration(seconds)*time.Second, maxRetryDelay)
}

// decode quotes the body of a response that it cannot use, since servers word errors in many ways,
// and some send them with the status 200.
func (r response) decode() (reply, error) {
	if r.status != http.StatusOK {
		return reply{}, fmt.Errorf("the endpoint answered %d %s: %s", r.status, http.StatusText(r.status), oneLine(string(r.body)))
	}
	var completion struct{ Choices []reply }
	err := json.Unmarshal(r.body, &completion)
	if err != nil || len(completion.Choices) == 0 {
		return reply{}, fmt.Errorf("the endpoint's response is no chat completion: %s", oneLine(string(r.body)))
	}
	return completion.Choices[0], nil
}
