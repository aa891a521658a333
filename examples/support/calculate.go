package main

import (
	"context"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/codec"
)

var formulas = codec.MustArith("vat")

type calculateArgs struct {
	Formula string `json:"formula" validate:"freetext"`
}

func (b *backend) calculate(ctx context.Context, args calculateArgs) (float64, error) {
	expr, err := formulas.Check(args.Formula)
	if err != nil {
		return 0, err
	}
	return b.eval.Eval(ctx, capability.FromContext(ctx), expr, map[string]float64{"vat": 0.2})
}
