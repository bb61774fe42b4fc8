parallel: true
defaults:
  tty: false
  matrix: {SERVER: [tracked, wrapped]}
  steps: [wait: {port: $PORT}, hold: /, wait: {blocked: any}, signal: TERM]
  expect: {within: 2s}
cases:
  # want: fail hang/open-connection
  - {name: "waits for the client", run: $SERVER waits}
  - {name: "hangs up on the client", run: $SERVER closes}
  - {name: "no client", run: $SERVER waits, steps: [wait: {port: $PORT}, signal: TERM]}
  # want: fail hang
  - {name: "waits for a slow job, with the client still there", run: $SERVER slow}
