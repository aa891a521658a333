version: 1
rules:
  - id: everyday
    effect: allow
    tools: [list_orders, query_orders, "*_note", shell, run_script, help_page, track_parcel, calculate, import_listing, reply, send_mail]
  - id: small-refunds
    effect: allow
    tools: [create_refund]
    when:
      - {path: cents, max: 1000}
  - id: large-refunds
    effect: confirm
    tools: [create_refund]
    when:
      - {path: cents, above: 1000}
budgets:
  - {id: refunds-a-day, tools: [create_refund], sum: cents, max: 2500, window: 24h}
examples:
  - {tool: create_refund, arguments: {cents: 1000}, expect: allow}
  - {tool: create_refund, arguments: {cents: 1001}, expect: confirm}
  - {tool: delete_order, expect: refuse}
