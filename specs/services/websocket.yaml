# A WebSocket server says goodbye to each client. Its source is in servers/websocket.
cases:
  - name: closes each socket with 1001 on TERM
    needs: go
    tty: false
    timeout: 3m # for the first build
    setup: go build -C servers -buildvcs=false -o $TMP/server ./websocket
    run: $TMP/server
    steps:
      - wait: {http: "ws://127.0.0.1:$PORT/"}
      - stream: {url: "ws://127.0.0.1:$PORT/", body: hello, contains: hello, status: 1001, count: 10}
      - signal: TERM
    expect: {exit: 0}
