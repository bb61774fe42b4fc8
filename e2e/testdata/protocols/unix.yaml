x-steps:
  - &ready {wait: {http: /, socket: $TMP/app.sock}}
  - &request {request: {url: /1500, socket: $TMP/app.sock, contains: done}}
  - &hold {hold: {url: /, socket: $TMP/app.sock}}
  - &load {load: {url: /100, socket: $TMP/app.sock}}
defaults: {run: node unix.js $TMP/app.sock $MODE, env: {MODE: drain}, tty: false, expect: {within: 4s}}
parallel: true
cases:
  - {name: "a request is finished", steps: [*ready, *request, stop]}
  # want: fail request
  - {name: "a request is dropped", env: {MODE: exit}, steps: [*ready, *request, stop]}
  - {name: "an idle connection is closed", steps: [*ready, *hold, stop]}
  # want: fail hang/open-connection
  - {name: "an idle connection is kept", env: {MODE: forget}, steps: [*ready, *hold, stop], expect: {within: 500ms}}
  - {name: "a load is drained", steps: [*ready, *load, stop]}
  # want: fail request
  - {name: "a load is cut", env: {MODE: exit}, steps: [*ready, *load, stop]}
  # want: error setup
  - {name: "a request that is over before the stop", steps: [*ready, request: {url: /, socket: $TMP/app.sock}, alive: 1s, stop]}
