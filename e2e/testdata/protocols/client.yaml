x-steps:
  - &ready {wait: Ready to accept connections}
  - &blocked redis-cli --no-raw -p $PORT blpop jobs 2
parallel: true
defaults:
  run: redis-server --bind 127.0.0.1 --port $PORT --dir $TMP --save ""
  tty: false
  timeout: 8s
cases:
  - name: "a blocked client is answered"
    run: sh drain.sh
    steps: [*ready, client: {run: *blocked, output: (nil)}, stop]
  # want: fail request
  - name: "a blocked client is cut off, and exits 1"
    steps: [*ready, client: *blocked, stop]
  - name: "the case expects that"
    steps: [*ready, client: {run: *blocked, exit: 1, output: closed the connection}, stop]
  # want: fail request
  - name: "its output lacks the text"
    steps: [*ready, client: {run: *blocked, exit: 1, output: (nil)}, stop]
  - name: "ready outwaits a pause of the client's"
    steps:
      - *ready
      - client: {run: "sh -c 'sleep 1; redis-cli -p $PORT set early 1; exec redis-cli -p $PORT blpop jobs 0'", ready: OK, exit: 1}
      - exec: {run: redis-cli -p $PORT get early, output: {line: "1"}}
      - stop
  # want: error setup
  - name: "a client that ended before the stop"
    steps: [*ready, client: redis-cli -p $PORT ping, alive: 1s, stop]
