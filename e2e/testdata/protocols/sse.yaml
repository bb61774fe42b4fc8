defaults:
  run: node sse.js end
  tty: false
  steps: [wait: listening, stream: /events, stop]
  expect: {within: 3s}
parallel: true
cases:
  - {name: "it sends the last chunk"}
  # want: fail request
  - {name: "it exits between two events", run: node sse.js exit}
  # want: fail hang/open-connection
  - {name: "it waits for the client to leave", run: node sse.js forget, expect: {within: 500ms}}
  - {name: "a stream with no event yet is open", steps: [wait: listening, stream: /quiet, stop]}
  - {name: "its last words", steps: [wait: listening, stream: {url: /events, contains: "data: bye"}, stop]}
  # want: fail request
  - {name: "other last words", steps: [wait: listening, stream: {url: /events, contains: "retry:"}, stop]}
  # want: error setup
  - {name: "an answer that is over before the stop", steps: [wait: listening, stream: /once, alive: 1s, stop]}
