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

  # want: fail exit
  # says: PID 1 cannot die of a signal that it raises, so expect `exit: 130`.
  - {<<: *raise, name: exits with 130 as PID 1, pid1: true, needs: pid1}
  - {<<: *raise, name: is expected to as PID 1, pid1: true, needs: pid1, expect: {exit: 130}}

  # want: fail terminal
  # says: Restore the terminal on every way out, the signal handlers included. If that is meant, add `allow: dirty-terminal`.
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

  # want: error setup
  # says: give the step `contains` with the answer's last words, or have the server send Content-Length
  - &unframed
    name: an answer with no length
    run: $HTTP_SERVER
    steps: [wait: ready, request: "/raw?first=HTTP/1.0+200+OK||the+end", signal: TERM]
  - {<<: *unframed, name: with its last words, steps: [wait: ready, request: {url: "/raw?first=HTTP/1.0+200+OK||the+end", contains: the end}, signal: TERM]}

  # want: fail hang/signal-ignored
  # says: If it is meant to carry on, add `allow: ignored-signal`.
  - &ignores
    name: carries on
    run: sh -c 'trap "" TERM; echo ready; read line'
    steps: [wait: ready, wait: {blocked: read}, signal: TERM, type: "\n"]
  - {<<: *ignores, name: is meant to carry on, expect: {allow: ignored-signal}}

  # want: fail hang
  # says: A command in the target's namespace cannot KILL PID 1, or end it by a signal that it has no handler for; a `signal: KILL` step can.
  - &kill
    name: KILL from a helper
    run: server
    pid1: true
    needs: pid1
    steps: [wait: ready, exec: sh -c 'kill -KILL $PID']
    expect: {within: 300ms}
  - {<<: *kill, name: KILL from a step, steps: [wait: ready, signal: KILL], expect: {within: 10s}}

  # want: fail leak/not-forwarded
  # says: Start server with `exec`; or start it with `&`, trap TERM to pass it on, and `wait` for it. If it needs no notice, add `allow: leaks`.
  - &abandons
    name: PID 1 ends and tells no one
    run: sh -c 'trap "exit 0" TERM; "$HTTP_SERVER" & wait'
    pid1: true
    needs: pid1
    steps: [wait: ready, wait: {blocked: any}, signal: TERM]
  - {<<: *abandons, name: its child needs no notice, expect: {allow: leaks}}
  - {<<: *abandons, name: its child is told, run: sh -c 'trap "kill \$!; wait \$!; exit 0" TERM; "$HTTP_SERVER" & wait'}

  # want: fail leak
  # says: Start worker with `exec`, or tell it to stop and wait until it has ended.
  - &hasty
    name: PID 1 ends and waits for no one
    files: {worker: "#!/bin/sh\ntrap 'sleep 1; exit 0' TERM; echo ready; sleep 1000 & wait\n"}
    run: sh -c '"$TMP/worker" & trap "kill $!; exit 0" TERM; wait'
    pid1: true
    needs: pid1
    steps: [wait: ready, wait: {blocked: any}, signal: TERM]
  - {<<: *hasty, name: it waits, run: sh -c '"$TMP/worker" & trap "kill $!; wait $!; exit 0" TERM; wait'}

  # want: fail request
  # says: Answer every request that has been read, with 503 if need be, before closing its connection or exiting. `allow: bad-answers` turns this check off.
  - &unanswered
    name: hangs up on a request that it has read
    run: node $TMP/main.js
    files:
      main.js: |
        let stopping = false, late = 0;
        const server = require('http').createServer((req, res) => {
          if (!stopping || ++late < 5) return res.end('ok');
          server.close();
          $LAST;
        });
        process.on('SIGTERM', () => stopping = true);
        server.listen(process.env.PORT, '127.0.0.1', () => console.log('ready'));
    env: {LAST: "setTimeout(() => req.socket.destroy(), 200)"}
    steps: [wait: ready, load: {url: /, clients: 1, keepalive: false}, signal: TERM]
  - {<<: *unanswered, name: answers it with 503, env: {LAST: "res.writeHead(503).end()"}}
  - {<<: *unanswered, name: may hang up, expect: {allow: bad-answers}}

  # want: fail request
  # says: The gap of a restart ends when the waits that follow it have passed. Wait there for a sign that the new run serves.
  - &restarts
    name: a restart with an early sign
    run: node $TMP/main.js
    files:
      main.js: |
        const server = require('http').createServer((_, res) => res.end('ok'));
        process.on('SIGTERM', () => server.close());
        console.log('starting');
        setTimeout(() => server.listen(process.env.PORT, '127.0.0.1', () => console.log('ready')), 300);
    steps: [wait: ready, load: &one {url: /, clients: 1, keepalive: false}, signal: TERM, restart, wait: starting, alive: 1ms, wait: ready, signal: TERM]
  - {<<: *restarts, name: a restart with a sign that it serves, steps: [wait: ready, load: *one, signal: TERM, restart, wait: ready, signal: TERM]}

  # want: fail request
  # says: Clients saw a gap before the address served again. Start the successor first or hand it the socket; if a gap is intended, add `allow: bad-answers`.
  - &gap
    name: a successor after a gap
    run: node $TMP/main.js
    files:
      main.js: |
        let stopping = false, successor = process.argv[2];
        const start = socket => require('child_process').spawn('node', [__filename, socket ? 'inherits' : 'binds'], {stdio: [0, 1, 2, socket || 'ignore']}).unref();
        const server = require('http').createServer((_, res) => {
          if (stopping) { stopping = false; $HANDOVER; }
          res.end('ok');
        });
        process.on('SIGTERM', () => stopping = true);
        const address = successor == 'inherits' ? {fd: 3} : {port: process.env.PORT, host: '127.0.0.1'};
        server.listen(address, () => console.log(successor ? 'taken over' : 'ready'));
    env: {HANDOVER: "server.close(() => start())"}
    steps: [wait: ready, load: *one, signal: TERM, wait: taken over, wait: {http: /}]
    expect: {allow: leaks}
  - {<<: *gap, name: a successor that is handed the socket, env: {HANDOVER: "start(server._handle.fd); server.close()"}}
  - {<<: *gap, name: a gap that is intended, expect: {allow: [leaks, bad-answers]}}
