parallel: true
defaults: {timeout: 4s}
cases:
  - name: "cursor position"
    run: python3 ask.py position
    steps: [wait: "the answer is 5;12"]
  - name: "device attributes"
    run: python3 ask.py attributes
    steps: [wait: {regex: 'the answer is \d+'}]
  - name: "background colour"
    run: python3 ask.py background
    steps: [wait: {regex: 'the answer is [0-9a-f]{4}/[0-9a-f]{4}/[0-9a-f]{4}'}]
  # want: fail step
  - name: "a query written to a pipe gets no answer"
    run: sh -c 'printf "\033[6n"; head -c 1 >/dev/null; echo answered'
    tty: false
    steps: [{wait: answered, timeout: 1s}]
