parallel: true
defaults:
  timeout: 4s
  steps: [wait: size 80x24, resize: 100x40, wait: size 100x40, signal: TERM]
cases:
  - {name: "no wrapper", run: python3 size.py}
  - {name: "the wrapper copies the size", run: python3 wrap.py copies}
  # want: fail step
  - {name: "the wrapper only forwards WINCH", run: python3 wrap.py forwards}
