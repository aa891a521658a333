version: 1
rules:
  - id: small-refunds
    effect: allow
    tools: [refund]
    when:
      - {path: cents, max: 1000}
budgets:
  - {id: refunds-a-day, tools: [refund], sum: cents, max: 2500, window: 24h}
