version: 1
rules:
  - id: small-refunds
    effect: allow
    tools: [refund]
    when:
      - {path: cents, min: 1, max: 100}
  - id: large-refunds
    effect: confirm
    tools: [refund]
    when:
      - {path: cents, above: 100, max: 5000}
  - id: own-people
    effect: allow
    tools: [send]
    require:
      - {path: to, recipients: ["@shop.example"]}
      - {path: subject, optional: true, pattern: "[^!]*"}
  - id: pages
    effect: allow
    tools: [fetch]
    when:
      - {path: "pages[].url", hosts: ["https://docs.example.com"]}
  - id: github
    effect: allow
    tools: ["mcp__github_*"]
  - id: not-main
    effect: deny
    tools: ["mcp__github_*"]
    when:
      - {path: "into[]", one_of: [main, 7]}
    message: Open a pull request.
  - id: admins
    effect: allow
    tools: ["*"]
    roles: [admin]
budgets:
  - {id: daily, tools: [refund], sum: cents, max: 10000, window: 24h}
examples:
  - {tool: refund, arguments: {cents: 100}, expect: allow}
  - {tool: refund, arguments: {cents: 101}, expect: confirm}
  - {tool: send, roles: [admin], arguments: {to: a@spy.example}, expect: refuse}
