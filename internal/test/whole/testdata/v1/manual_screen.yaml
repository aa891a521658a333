version: 1
detectors:
  email: mask            # mask, reject, flag or ignore
  private_key: reject
patterns:
  - {name: ticket, pattern: 'T-\d{6}'}   # the action is mask unless given
values:
  - {name: canary, text: purple walrus, action: reject}
  - {name: our_key, env: SHOP_KEY}
input:
  max_bytes: 100000
  invisible: reject      # flag, reject or ignore; this sets hidden_text too
  injection: reject
  phrases: [open sesame]
