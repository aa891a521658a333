package screen

import (
	"context"
	"errors"

	"github.com/sinksafe/sinksafe/internal/injection"
	"github.com/sinksafe/sinksafe/internal/limit"
)

// A CheckOption changes a [Checker].
type CheckOption struct{ apply func(*checks) error }

// WithMaxInputBytes replaces the limit of 256 KiB.
func WithMaxInputBytes(n int) CheckOption {
	return CheckOption{func(c *checks) error {
		if err := limit.Set(&c.maxBytes, n); err != nil {
			return errors.New("screen: the limit of an input must be positive")
		}
		return nil
	}}
}

// WithInvisible sets the action for hidden text and for other invisible characters alike.
func WithInvisible(action Action) CheckOption {
	return CheckOption{func(c *checks) error {
		c.steps[hiddenStep].action = action
		c.steps[invisibleStep].action = action
		return nil
	}}
}

// WithInjection sets the action for phrases of injection, and adds your own. They are plain
// text, found anywhere, whatever the letter case, accents and spacing.
func WithInjection(action Action, phrases ...string) CheckOption {
	return CheckOption{func(c *checks) error {
		c.steps[phraseStep].action = action
		for _, phrase := range phrases {
			normal := injection.Normalize(phrase)
			if normal == "" {
				return errors.New("screen: a phrase is empty")
			}
			c.phrases = append(c.phrases, normal)
		}
		return nil
	}}
}

// An Embedder returns one vector for each text.
type Embedder func(ctx context.Context, texts []string) ([][]float32, error)

// WithSimilarity finds text whose cosine similarity to one of the examples reaches the
// threshold. What threshold is right depends on your model, so measure it. The examples are
// embedded at the first check, and the results for the last 4,096 texts are kept by hash.
func WithSimilarity(action Action, embed Embedder, threshold float64, examples ...string) CheckOption {
	similarity := injection.NewSimilarity(injection.Embedder(embed), threshold, examples)
	isInRange := threshold > 0 && threshold <= 1
	return CheckOption{func(c *checks) error {
		switch {
		case embed == nil:
			return errors.New("screen: the embedder is nil")
		case !isInRange:
			return errors.New("screen: the threshold of similarity must be above 0 and at most 1")
		case len(examples) == 0:
			return errors.New("screen: similarity needs at least one example")
		case c.steps[similarityStep].finds != nil:
			return errors.New("screen: WithSimilarity is given twice")
		}
		c.steps[similarityStep] = step{"similarity", action, similarity.IsSimilar}
		return nil
	}}
}

// WithJudge adds your own judge, such as another model, as the last step.
func WithJudge(action Action, judge func(ctx context.Context, text string) (suspicious bool, err error)) CheckOption {
	return CheckOption{func(c *checks) error {
		if judge == nil {
			return errors.New("screen: the judge is nil")
		}
		if c.steps[judgeStep].finds != nil {
			return errors.New("screen: WithJudge is given twice")
		}
		c.steps[judgeStep] = step{"judge", action, judge}
		return nil
	}}
}
