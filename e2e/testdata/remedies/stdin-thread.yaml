parallel: true
defaults:
  tty: false
  steps: [wait: ready, signal: TERM]
  expect: {within: 2s}
cases:
  # want: fail hang/waits-for-input
  - {name: "on a pipe", run: python3 rpc.py pool}
  # want: fail hang/waits-for-input
  - {name: "on a terminal", run: python3 rpc.py pool, tty: true, steps: [wait: ready, key: ctrl-c]}
  - {name: "the reader is a daemon thread", run: python3 rpc.py daemon}
  # want: fail hang
  - {name: "merely slow, while a thread reads stdin", run: python3 rpc.py slow}
