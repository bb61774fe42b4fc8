parallel: true
defaults:
  tty: false
  steps: [wait: ready, stall: stdout, signal: TERM]
  expect: {within: 2s}
cases:
  # want: fail hang/blocked-output
  - {name: "a stalled pipe", run: python3 worker.py stdout}
  - {name: "writes nothing to a stalled pipe", run: python3 worker.py quiet}
  # want: fail hang
  - {name: "merely slow, with a stalled pipe", run: python3 worker.py slow}
