parallel: true
defaults:
  tty: false
  run: sockets 1001
  steps: [wait: ready, stream: &url "ws://127.0.0.1:$PORT/socket", stop]
cases:
  - {name: a Close frame, matrix: {CODE: [1000, 1001, 1005, 1012]}, run: sockets $CODE}
  # want: fail request
  # says: 1 cut with no Close frame
  # says: When stopping, end each stream as its protocol says, and wait until that is written: with the last chunk, a Close frame or a gRPC status.
  - {name: no Close frame, run: sockets exit}
  # want: fail request
  # says: closed with code 1011
  - {name: a code that stands for a fault, run: sockets 1011}
  # want: fail hang/open-connection
  # says: end each connection as its protocol says
  - {name: it waits for the client, run: sockets forget, expect: {within: 300ms}}
  - name: a first message, and a code of its own
    run: sockets 4000
    steps: [wait: ready, stream: {url: *url, body: subscribe, contains: subscribe, status: 4000}, stop]
  - {name: over TLS, env: {TLS: "1"}, steps: [wait: ready, stream: "wss://127.0.0.1:$PORT/socket", stop]}
  - {name: held, steps: [wait: {http: *url}, hold: *url, stop]}
  # want: error setup
  # says: answered 200 and no WebSocket
  - {name: a plain page, steps: [wait: ready, stream: "ws://127.0.0.1:$PORT/echo", stop]}
  - {name: it outlasts a signal that is no stop, steps: [wait: ready, stream: *url, signal: USR1], expect: {hang: 50ms}}
