# A grpc-go server finishes its calls and ends its streams. Its source is in servers/grpc.
x-service: &service grpc://127.0.0.1:$PORT/grpc.testing.TestService
cases:
  - name: finishes its calls and ends its streams on TERM
    needs: go
    tty: false
    timeout: 3m # for the first build
    env: {SERVICE: *service}
    setup: go build -C servers -buildvcs=false -o $TMP/server ./grpc
    run: $TMP/server
    steps:
      - wait: {grpc: "127.0.0.1:$PORT"}
      - hold: {url: $SERVICE/UnaryCall, goaway: true}
      - stream: $SERVICE/StreamingOutputCall
      - load: {url: $SERVICE/UnaryCall, body: '{"responseSize": 50}'}
      - request: {url: $SERVICE/UnaryCall, body: '{"responseSize": 1000}', contains: done}
      - signal: TERM
    expect: {exit: 0}
