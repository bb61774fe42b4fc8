x-steps:
  - &ready {wait: {http: &root "h2c://127.0.0.1:$PORT/"}}
  - &hold {hold: {url: *root, goaway: true}}
  - &request {request: {url: "h2c://127.0.0.1:$PORT/1500", contains: done}}
  - &load {load: "h2c://127.0.0.1:$PORT/100"}
defaults: {run: node h2c.js goaway, tty: false, expect: {within: 4s}}
parallel: true
cases:
  - {name: "GOAWAY on an idle connection", steps: [*ready, *hold, stop]}
  # want: fail request
  # says: Send GOAWAY before closing a connection, or a client cannot tell which of its requests were begun.
  - {name: "no GOAWAY", run: node h2c.js exit, steps: [*ready, *hold, stop]}
  - {name: "no GOAWAY, and none was asked for", run: node h2c.js exit, steps: [*ready, hold: *root, stop]}
  # want: fail hang/open-connection
  - {name: "it waits for an idle connection", run: node h2c.js forget, steps: [*ready, hold: *root, stop], expect: {within: 500ms}}
  - {name: "a begun stream outlives the GOAWAY", steps: [*ready, *request, stop]}
  # want: fail request
  - {name: "a begun stream is cut", run: node h2c.js exit, steps: [*ready, *request, stop]}
  - {name: "a load that GOAWAY turns away", steps: [*ready, *load, stop]}
  - {name: "a load that REFUSED_STREAM turns away", run: node h2c.js refuse, steps: [*ready, *load, stop]}
  # want: fail request
  - {name: "a load that is cut", run: node h2c.js exit, steps: [*ready, *load, stop]}
  - {name: "a load that new connections turn away too", run: node h2c.js listen, steps: [*ready, *load, stop]}
