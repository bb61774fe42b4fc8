# The hints of findings that have no cause.
parallel: true
defaults:
  needs: node
cases:
  # want: fail exit
  # says: After cleaning up, restore the signal's default action and raise it again; a calling shell can tell the two apart.
  - &raise
    name: exits with 130
    run: python3 ../faults/sigint-not-reraised/bad.py
    steps: [wait: ready, key: ctrl-c]
    expect: {exit: {signal: INT}}
  - {<<: *raise, name: raises it again, run: python3 ../faults/sigint-not-reraised/good.py}

  # want: fail terminal
  # says: Restore the terminal on every way out, the signal handlers included.
  - {<<: *raise, name: leaves the terminal, run: python3 ../faults/terminal-not-restored/bad.py}
  - {<<: *raise, name: restores the terminal, run: python3 ../faults/terminal-not-restored/good.py}

  # want: fail request
  # says: Let the requests under way finish before closing their connections or exiting.
  - name: drops a request
    run: node ../faults/inflight-dropped/bad.js
    steps: &request [wait: {port: $PORT}, request: /slow, signal: TERM]
  - {name: finishes it, run: node ../faults/inflight-dropped/good.js, steps: *request}

  # want: fail request
  # says: A refusal is allowed only after the last stimulus, from a target that then ends. Keep listening across a reload.
  - name: closes its port for a reload
    run: node $TMP/main.js
    env: {RELOAD: "server.close(() => setTimeout(listen, 200, 'reloaded'))"}
    <<: &reload
      files:
        main.js: |
          const listen = line => server.listen(process.env.PORT, '127.0.0.1', () => console.log(line));
          let hup = false;
          // The reload starts inside a request of the only client, so that none is cut.
          const server = require('http').createServer((_, res) => {
            if (hup) $RELOAD;
            hup = false;
            res.end('ok');
          });
          process.on('SIGHUP', () => hup = true);
          process.on('SIGTERM', () => server.close());
          listen('ready');
      steps: [wait: ready, load: {url: /, clients: 1, keepalive: false}, signal: HUP, wait: reloaded, signal: TERM]
  - {<<: *reload, name: keeps listening, run: node $TMP/main.js, env: {RELOAD: "setTimeout(console.log, 200, 'reloaded')"}}

  # want: fail exit
  # says: It had no handler for TERM when that was sent; if it installs one later, wait for a later sign of readiness.
  - &late
    name: an early sign
    run: sh -c 'echo starting; read line; exec server'
    steps: [wait: starting, signal: TERM]
    expect: {exit: 0}
  - {<<: *late, name: a later sign, steps: [wait: starting, type: "\n", wait: ready, signal: TERM]}

  # want: fail request
  # says: The answer has no length and stopped at the stimulus. If it was whole, say so with `contains` and its last words.
  - &unframed
    name: an answer with no length
    run: $HTTP_SERVER
    steps: [wait: ready, request: "/raw?first=HTTP/1.0+200+OK||the+end", signal: TERM]
  - {<<: *unframed, name: with its last words, steps: [wait: ready, request: {url: "/raw?first=HTTP/1.0+200+OK||the+end", contains: the end}, signal: TERM]}
