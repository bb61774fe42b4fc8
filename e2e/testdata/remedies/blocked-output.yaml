parallel: true
defaults:
  steps: [wait: ready, key: ctrl-s, alive: 300ms, signal: TERM]
  expect: {within: 2s}
cases:
  # want: fail hang/blocked-output
  - {name: "stdout", run: python3 worker.py stdout}
  # want: fail hang/blocked-output
  - {name: "stderr", run: python3 worker.py stderr}
  - {name: "writes nothing", run: python3 worker.py quiet}
  - {name: "the terminal is not stopped", run: python3 worker.py stdout, steps: [wait: ready, signal: TERM]}
  # want: fail hang
  - {name: "merely slow", run: python3 worker.py slow}
