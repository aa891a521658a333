rules:
  - {effect: allow, tools: [write]}
  - effect: confirm
    tools: [write]
    when: {path: name, not: true, dir: {root: ., deny: [/shared]}}
