package turn

import "strings"

// isFinished reports whether a finish reason says that the model ended its turn by itself.
//
// Providers have many more words for stopping it, such as length, MAX_TOKENS, model_length,
// content_filter and incomplete, and they add new ones. So every word that is not listed counts as
// one of those. Many models give no reason at all; a call of theirs must still be whole JSON.
func isFinished(reason string) bool {
	switch strings.ToLower(reason) {
	case "", "null", "finish_reason_unspecified": // none was given
		return true
	case "tool_calls", "tool_call", "tool_use", "function_call":
		return true
	case "stop", "stop_sequence", "end_turn", "complete", "completed", "eos", "eos_token", "normal":
		return true
	}
	return false
}
