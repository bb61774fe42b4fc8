# request, hold and load against testdata/programs/server. In /raw, | is CRLF and + a space.
parallel: true
defaults:
  run: server
  tty: false
cases:
  - name: a request is finished
    matrix: {HOST: [127.0.0.1, "::1"]}
    run: server -host $HOST
    steps: [wait: {port: $PORT}, request: "http://localhost:$PORT/slow", signal: TERM]
  - name: all three over IPv6
    run: server -host ::1
    env: {URL: "http://[::1]:$PORT"}
    steps: &all-three [wait: {http: $URL/}, hold: $URL/, load: $URL/, request: $URL/slow, signal: TERM]
  - name: all three from IPv4 to an IPv6 socket
    run: server -host mapped
    env: {URL: "http://127.0.0.1:$PORT"}
    steps: *all-three
  - name: all three over TLS
    run: server -tls
    env: {URL: "https://127.0.0.1:$PORT"}
    steps: *all-three
  # want: fail request
  # says: 3 of 3 requests to /slow failed: 3 closed before an answer
  # says: after TERM (sent before it)
  # says: Let the requests under way finish
  - name: requests are dropped
    matrix: {HOST: [127.0.0.1, mapped]}
    run: server -stop abrupt -host $HOST
    steps: [wait: ready, request: {url: /slow, count: 3}, signal: TERM]
  # want: fail request
  # says: closed before an answer
  - name: a request is dropped over TLS and IPv6
    run: server -stop abrupt -tls -host ::1
    steps: [wait: ready, request: "https://[::1]:$PORT/slow", signal: TERM]
  # want: fail request
  # says: 1 refused before TERM
  # says: the target listens on [::1]:
  - name: the wrong address
    run: server -host ::1
    steps: [wait: ready, request: /slow, signal: TERM]
  # want: error setup
  # says: answered without TLS
  - name: TLS to a plain port
    steps: [wait: ready, request: "https://127.0.0.1:$PORT/slow", signal: TERM]

  - name: the long form
    steps:
      - wait: ready
      - request:
          url: http://me:pass@127.0.0.1:$PORT/slow?status=404
          method: put
          headers: {Host: example.test, x-token: abc}
          body: hello
          status: 404
          contains: PUT host=example.test token=abc user=me:pass body=5:hello done
          count: 50
      - request: {url: /slow, method: HEAD}
      - signal: TERM
  - name: a body that the server leaves for later
    env: {A: 0123456789abcdef0123456789abcdef, B: $A$A$A$A$A$A$A$A$A$A$A$A$A$A$A$A}
    steps: [wait: ready, request: {url: /slow, method: POST, body: $B$B$B$B$B$B$B$B$B$B$B$B$B$B$B$B, contains: "body=8192:"}, signal: TERM]
  # want: fail request request request
  # says: 1 answered 302
  # says: 1 answered 200
  # says: 1 answered without the expected text
  - name: wrong answers
    steps:
      - wait: ready
      - request: /slow?status=302
      - request: {url: /slow, status: 201}
      - request: {url: /slow, contains: other}
      - signal: TERM
  - name: a server that is never at rest
    steps: [wait: ready, request: /spin, signal: TERM]
  # want: error setup
  # says: every request was answered before `signal TERM`
  - name: a quick endpoint
    matrix: {COUNT: [1, 2, 5, 20]}
    steps: [wait: ready, request: {url: /, count: $COUNT}, signal: TERM]
  # want: error setup
  - name: a quick endpoint under a load
    steps: [wait: ready, load: /, request: /, signal: TERM]
  # want: fail step request
  # says: the server has not read it
  - name: a server that reads nothing
    steps: [wait: ready, signal: STOP, wait: {state: stopped}, {request: /slow, timeout: 500ms}, signal: TERM]

  - name: a whole answer in two parts
    matrix:
      ANSWER:
        - first=HTTP/1.1+200+OK|Content-Length:4||ab&last=cd
        - first=HTTP/1.1+200+OK|Transfer-Encoding:chunked||2|ab|&last=2|cd|0||
        - first=HTTP/1.0+200+OK||ab&last=cd
        - first=HTTP/1.1+103+Hints||&last=HTTP/1.1+200+OK|Content-Length:4||abcd
        - first=HT&last=TP/1.1+200+OK|Content-Length:4||abcd
    steps: [wait: ready, request: {url: "/raw?$ANSWER", contains: abcd}, signal: TERM]
  # want: fail request
  # says: 1 cut in mid-answer
  - name: a cut answer
    matrix:
      ANSWER:
        - HTTP/1.1+200+OK|Content-Length:4||ab
        - HTTP/1.1+200+OK|Transfer-Encoding:chunked||2|ab|
        - HTTP/1.1+200+OK|Transfer-Encoding:chunked||4|ab
        - HTTP/1.1+200+OK|Content-Le
        - HTTP/1.1+2
    steps: &raw [wait: ready, request: "/raw?first=$ANSWER", signal: TERM]
  # want: error setup
  # says: with no length or chunks
  - name: an answer with no length
    matrix: {ANSWER: [HTTP/1.0+200+OK||ab, HTTP/1.0+200+OK||ab&last=c]}
    steps: *raw
  # want: fail request
  # says: something other than HTTP
  - name: another protocol
    matrix: {ANSWER: [SSH-2.0-x|, -ERR, HTTP/one+two||]}
    steps: *raw
  # want: fail request
  # says: malformed chunked body
  - name: bad chunks
    env: {ANSWER: HTTP/1.1+200+OK|Transfer-Encoding:chunked||zz|ab|}
    steps: *raw
  # want: fail request
  # says: more than 1 MiB of headers
  - name: a head without end
    matrix: {ANSWER: [HTTP/1.1+200+OK|&again=A:b|, HTTP/1.1+200+OK|A:&again=b, "&again=HTTP/1.1+100+Continue||"]}
    steps: *raw
  # want: fail request
  # says: 1 never answered
  - name: no answer
    steps: [wait: ready, {request: /never, timeout: 2s}, signal: TERM]
    expect: {hang: 10ms}
  # want: fail step
  # says: the last request was never answered
  - name: no answer to a wait
    steps: [wait: ready, {wait: {http: /never}, timeout: 300ms}]
  - name: a wait takes the status and not the body
    steps: [wait: {http: "/raw?first=HTTP/1.1+200+OK|Content-Length:4||ab"}, wait: {http: /endless}, signal: TERM]
  # want: fail step
  # says: the answer has not come in full
  - name: no answer to a hold
    steps: [wait: ready, {hold: /never, timeout: 300ms}, signal: TERM]

  - name: an idle connection
    steps: [wait: ready, hold: /, hold: /missing, signal: TERM]
  # want: fail hang/open-connection
  - name: a bare connection, which Go waits 5s for
    steps: [wait: ready, hold: "tcp://127.0.0.1:$PORT", signal: TERM]
    expect: {within: 500ms}
  # want: error setup
  # says: proved nothing
  - name: a connection that the server does not keep
    steps: [wait: ready, hold: &closing "/raw?close&first=HTTP/1.0+200+OK||", signal: TERM]
  # want: skip
  - name: where that is allowed for
    steps: [wait: ready, {hold: *closing, optional: true}, signal: TERM]
  # says: no idle one was open
  - name: or the case has other traffic
    steps: [wait: ready, hold: *closing, request: /slow, signal: TERM]
  # want: error setup
  - name: an open hold does not excuse a quick request
    steps: [wait: ready, hold: /, request: /, signal: TERM]
  - name: a load across a stop that a helper sends
    steps: [wait: ready, load: /, exec: kill -TERM $PID]
  # want: fail step
  # says: refused
  - name: nothing to hold
    steps: [wait: ready, hold: "tcp://127.0.0.2:$PORT", signal: TERM]

  - name: a load across a reload and a stop
    matrix: {KEEPALIVE: [true, false]}
    steps: &reload [wait: ready, load: {url: /, keepalive: $KEEPALIVE}, signal: HUP, wait: reloaded, signal: TERM]
  # want: fail request
  # says: 20 answered 503
  # says: after HUP
  - name: a reload may not decline
    run: server -reload 503
    env: {KEEPALIVE: true}
    steps: *reload
  - name: unless bad answers are allowed
    run: server -reload 500
    env: {KEEPALIVE: true}
    steps: *reload
    expect: {allow: bad-answers}
  # want: fail request
  # says: refused before TERM
  - name: a load that never reaches the server is not allowed
    steps: [wait: ready, load: "http://127.0.0.2:$PORT/", signal: TERM]
    expect: {allow: bad-answers}
  # want: fail request
  - name: nor is a dropped request
    run: server -stop abrupt
    steps: [wait: ready, request: /slow, signal: TERM]
    expect: {allow: bad-answers}
  - name: a stop may decline
    run: server -stop 503
    steps: &load [wait: ready, load: /, signal: TERM]
  # want: fail request
  # says: 20 answered 500
  - name: but not answer badly
    run: server -stop 500
    steps: *load
  # want: fail hang request
  # says: from a target that then ends
  - name: nor decline and stay
    run: server -stop stuck
    steps: [wait: ready, load: {url: /, keepalive: false}, signal: TERM]
    expect: {within: 500ms}
  # want: fail hang
  - name: a hang that still serves
    run: server -stop deaf
    steps: [wait: ready, load: {url: /nap, clients: 1, keepalive: false}, signal: TERM]
    expect: {within: 300ms}
  - name: a load on a slow endpoint
    steps: [wait: ready, load: {url: /nap, clients: 30}, signal: TERM]
  - name: a load across a restart
    steps: [wait: ready, load: /, signal: TERM, restart, wait: ready, signal: HUP, wait: reloaded, signal: TERM]
  - name: a load on a server that closes each connection unannounced
    needs: python3
    run: python3 traffic/half_close.py
    steps: [wait: ready, load: /, wait: served, signal: TERM]

  - name: readiness fails while requests are served
    run: server -stop lame-duck
    steps:
      - wait: {http: /ready}
      - request: /slow
      - signal: TERM
      - wait: {http: /ready, status: 503}
      - wait: {http: /}
      - wait: {http: /dismiss}
  # want: fail step
  # says: ended first
  - name: readiness never fails
    steps: [wait: {http: /ready}, signal: TERM, wait: {http: /ready, status: 503}]

  - name: a backend from setup is no leak
    setup: &backend sh -c 'server -host 127.0.0.2 -stop deaf &'
    run: server -proxy http://127.0.0.2:$PORT
    steps: [wait: ready, wait: {http: /}, load: /nap, signal: TERM]
  # want: error setup
  # says: proved nothing
  - name: a quick backend proves nothing
    setup: *backend
    run: server -proxy http://127.0.0.2:$PORT
    steps: [wait: ready, wait: {http: /}, request: /, signal: TERM]
  - name: a proxy from setup
    setup: sh -c 'server -proxy http://127.0.0.2:$PORT &'
    run: server -host 127.0.0.2
    steps: [wait: ready, wait: {http: /}, request: /slow, signal: TERM]
