version: 1
batch: whole            # a refused or suspended call stops its whole turn; with drop, the others run
rules:
  - id: small-refunds
    effect: allow       # allow, confirm or deny
    tools: [refund]     # names, or globs such as "mcp__github_*"
    when:
      - {path: cents, min: 1, max: 100}
  - id: large-refunds
    effect: confirm
    tools: [refund]
    roles: [agent, lead]
    when:
      - {path: cents, above: 100, max: 5000}
  - id: own-people
    effect: allow
    tools: [send]
    require:
      - {path: to, recipients: ["@shop.example"]}
      - {path: subject, optional: true, pattern: ".{0,80}"}
    message: Mail only colleagues.
budgets:
  - {id: daily, tools: [refund], sum: cents, per: principal, max: 10000, window: 24h}
examples:               # run at load, against the file's rules; no schema or budget is applied
  - {tool: refund, arguments: {cents: 100}, expect: allow}
  - {tool: refund, roles: [agent], arguments: {cents: 101}, expect: confirm}
  - {tool: send, arguments: {to: a@spy.example}, expect: refuse}
