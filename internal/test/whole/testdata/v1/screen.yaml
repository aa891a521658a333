version: 1
detectors:
  private_key: reject
  credentials: mask
  email: mask
patterns:
  - name: ticket
    pattern: 'T-\d{6}'
values:
  - {name: canary, text: purple walrus, action: reject}
  - {name: our_key, env: SHOP_KEY}
input:
  max_bytes: 1000
  invisible: reject
  injection: reject
  phrases: [open sesame]
