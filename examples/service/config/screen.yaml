version: 1
detectors:
  card: mask
