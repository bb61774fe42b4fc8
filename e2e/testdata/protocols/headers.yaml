x-steps:
  - &ready {wait: {http: /health, headers: &token {X-Token: letmein}}}
  - &load {load: {url: /orders, method: POST, headers: *token, body: '{"item": 7}'}}
defaults: {run: node headers.js drain, tty: false, timeout: 5s}
parallel: true
cases:
  - {name: "a load of POSTs is drained", steps: [*ready, *load, stop], expect: {output: POST /orders 200}}
  # want: fail request
  - {name: "a load of POSTs is cut", run: node headers.js exit, steps: [*ready, *load, stop]}
  # want: fail request
  - {name: "a load with no token", steps: [*ready, load: /orders, stop]}
  - {name: "hold sends its headers", steps: [*ready, hold: {url: /held, headers: *token}, stop], expect: {output: GET /held 200}}
