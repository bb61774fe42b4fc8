parallel: true
defaults:
  run: server
  tty: false
cases:
  # want: fail request
  - name: a stop always meets a request
    matrix: {URL: [/nap, /compute], ROUND: [1, 2, 3]}
    steps: [wait: ready, load: $URL, signal: KILL]
  - name: which a correct server finishes
    matrix: {URL: [/nap, /compute], KEEPALIVE: [true, false]}
    steps: [wait: ready, load: {url: $URL, keepalive: $KEEPALIVE}, signal: TERM]
  # want: fail request
  # says: (the server had begun it)
  # says: with 503 if need be
  - name: a request that is begun after the stop must be answered
    run: server -stop trap
    steps: [wait: ready, load: /, signal: TERM, wait: caught, alive: 500ms, exec: kill -HUP $PID]
  # want: fail request
  # says: reset before an answer
  - name: one that was read is not sent again
    steps: [wait: ready, load: {url: /abort-second, clients: 1}, wait: aborted, signal: TERM]
  # want: fail request
  # says: (a later connection was served)
  - name: a handover with a gap
    steps:
      - wait: ready
      - load: /
      - signal: TERM
      - exec: sh -c 'while kill -0 $PID 2>/dev/null; do :; done; (sleep 0.1; exec server) &'
      - wait: {http: /}
  - name: a wait for a successor goes on
    steps:
      - wait: ready
      - signal: TERM
      - exec: sh -c 'while kill -0 $PID 2>/dev/null; do :; done; (sleep 0.1; exec server) &'
      - wait: {port: $PORT}
  - name: haproxy hands its socket over
    needs: haproxy
    run: haproxy -db -f $TMP/h.cfg
    files:
      h.cfg: |
        global
          nbthread 1
          stats socket $TMP/h.sock level admin expose-fd listeners
        frontend f
          mode http
          timeout client 5s
          bind 127.0.0.1:$PORT
          http-request return status 200
    steps: [wait: {http: /}, load: {url: /, keepalive: false}, exec: haproxy -D -f $TMP/h.cfg -x $TMP/h.sock -sf $PID, wait: {http: /}]
  # want: fail request
  # says: The gap of a restart ends
  - name: the gap of a restart ends when the new run is ready
    run: sh -c 'test -e $TMP/ran && exec server -sick; touch $TMP/ran; exec server'
    steps: [wait: ready, load: /, signal: TERM, restart, wait: ready, wait: {http: /ready}, exec: "true", alive: 200ms, signal: TERM]
  # want: fail request
  # says: never answered
  - name: a load that gets no more answers, whatever the timeout
    steps: [wait: ready, {load: /, timeout: 500ms}, signal: STOP, wait: {state: stopped}]
    expect: {hang: 10ms}
  # want: error setup
  # says: give the step `contains`
  - name: answers with no length
    steps: [wait: ready, load: /unframed, signal: TERM]
  - name: and their last words
    steps: [wait: ready, load: {url: /unframed, contains: the end}, signal: TERM]
  - name: or TLS's close_notify
    run: server -tls
    steps: [wait: ready, request: "https://127.0.0.1:$PORT/raw?first=HTTP/1.0+200+OK||ab&last=c", signal: TERM]
  - name: without keepalive the server is told so
    steps: [wait: ready, load: {url: /closing, keepalive: false, contains: "true"}, signal: TERM]
  - name: a long trailer
    env: {A: 0123456789abcdef0123456789abcdef, B: $A$A$A$A$A$A$A$A$A$A$A$A$A$A$A$A}
    steps: [wait: ready, request: "/raw?first=HTTP/1.1+200+OK|Transfer-Encoding:chunked||2|ab|&last=0|A:$B$B$B$B$B$B$B$B$B$B||", signal: TERM]
