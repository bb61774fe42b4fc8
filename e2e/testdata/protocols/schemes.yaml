parallel: true
defaults: {tty: false, run: sockets 1001}
cases:
  - name: HTTP/2 over TLS
    env: {TLS: "1", URL: "h2://127.0.0.1:$PORT"}
    steps: [wait: {http: $URL/echo}, hold: {url: $URL/echo, goaway: true}, load: $URL/echo, request: $URL/slow, stop]
  # want: error setup
  # says: answered without TLS
  - name: TLS to a server with none
    matrix: {SCHEME: [https, h2, wss]}
    steps: [wait: ready, request: "$SCHEME://127.0.0.1:$PORT/slow", stop]
  # want: error setup
  # says: write http://
  - {name: HTTP/2 to a server with none, env: {NO_H2C: "1"}, steps: [wait: {http: "h2c://127.0.0.1:$PORT/echo"}, stop]}
  # want: error setup
  # says: write h2c:// or grpc://
  - {name: HTTP/1.1 to a server with none, run: node h2c.js goaway, steps: [wait: listening, load: /, stop]}
  # want: error setup
  # says: such as ws://
  - {name: HTTP to a WebSocket, steps: [wait: ready, stream: /socket, stop]}
  # want: error setup
  # says: in plain HTTP/2
  - {name: gRPC to a server with none, steps: [wait: {grpc: "127.0.0.1:$PORT"}, stop]}
