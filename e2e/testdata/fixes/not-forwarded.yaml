parallel: true
x-ctrl-c: &ctrl-c [wait: ready, wait: {blocked: any}, key: ctrl-c]
x-pid1: &pid1 {pid1: true, needs: [pid1, node]}
x-drains: &drains {output: stopped}
x-waits: &waits {output: [stopped, cleaned up]}
defaults:
  dir: $TMP
  needs: [bash, node, npm, setsid]
  env: {CODE: "", SCRIPT: "", npm_config_update_notifier: "false", npm_config_cache: $TMP/cache}
  files:
    main.sh: |
      clean_up() { echo cleaned up; }
      $CODE
    main.py: |
      import os, signal, subprocess
      from signal import SIGINT, SIGTERM
      $CODE
      print("cleaned up")
    main.js: |
      const child = require('child_process').spawn('server', {stdio: 'inherit'});
      child.on('exit', () => console.log('cleaned up'));
      $CODE
    package.json: '{"scripts": {$SCRIPT}}'
    server.js: |
      setInterval(() => {}, 1e6);
      for (const s of ['SIGINT', 'SIGTERM']) process.on(s, () => {
        console.log('stopped');
        process.exit(0);
      });
      console.log('ready');
  steps: [wait: ready, wait: {blocked: any}, signal: TERM]
cases:
  # want: fail leak/not-forwarded
  # says: Start python3 with `exec`; or start it with `&`, trap TERM to pass it on, and `wait` for it.
  - {name: sh, run: sh main.sh, env: {CODE: 'server "$@"; clean_up'}}
  - &exec {name: sh with exec, run: sh main.sh, env: {CODE: 'exec server "$@"'}, expect: *drains}
  - {<<: *exec, name: sh with exec under Ctrl-C, steps: *ctrl-c}
  - {<<: [*pid1, *exec], name: sh with exec as PID 1}

  # want: fail hang/not-forwarded
  - {<<: *pid1, name: sh as PID 1, run: sh main.sh, env: {CODE: server; clean_up}, expect: {within: 300ms}}
  # want: fail hang/not-forwarded
  - {<<: *pid1, name: a trap alone, run: sh main.sh, env: {CODE: "trap 'exit 143' TERM; server; clean_up"}, expect: {within: 300ms}}
  # want: fail leak/signal-ignored
  - name: a script that traps only TERM, under Ctrl-C
    run: sh main.sh
    env: {HANDLER: none, CODE: "server & child=$!; trap 'kill -TERM $child; wait $child' TERM; wait $child; clean_up"}
    steps: *ctrl-c
  - &script
    name: the script
    matrix: {SH: [sh, bash]}
    run: $SH main.sh
    env: &script-code
      CODE: |
        stop() { trap '' INT TERM; kill -TERM $!; wait $!; exit "$1"; }
        trap 'stop 130' INT
        trap 'stop 143' TERM
        trap clean_up EXIT
        server &
        wait $!
    expect: *waits
  - {<<: *script, name: the script under Ctrl-C, steps: *ctrl-c}
  - {<<: [*pid1, *script], name: the script as PID 1}
  - {<<: [*pid1, *script], name: the script as PID 1 under Ctrl-C, steps: *ctrl-c}
  - <<: *script
    name: the script under Ctrl-C, over a child with no handler
    env: {<<: *script-code, HANDLER: none}
    steps: *ctrl-c
    expect: {output: cleaned up}

  # want: fail leak/not-forwarded
  # says: python3 is in a process group of its own: leave it in its parent's, or pass TERM on to it.
  - name: a child that left the group
    run: sh main.sh
    env: {CODE: setsid server & wait}
    steps: &group [wait: ready, wait: {blocked: any}, {signal: TERM, to: group}]
  - {name: a child that stays in the group, run: sh main.sh, env: {CODE: server & wait}, steps: *group, expect: *drains}
  - {name: a child that left and is told, run: sh main.sh, env: {CODE: "trap 'kill $!; wait $!' TERM; setsid server & wait"}, steps: *group, expect: *drains}

  # want: fail leak/not-forwarded
  # says: Start node itself, or put `exec` before it in the script in package.json.
  - {name: npm, run: npm start, env: {SCRIPT: '"start": "node server.js"'}}
  - {name: node itself, run: node server.js, expect: *drains}
  - &npm {name: npm with exec, run: npm start, env: {SCRIPT: '"start": "exec node server.js"'}, expect: *drains}
  - {<<: *npm, name: npm with exec under Ctrl-C, steps: *ctrl-c}
  - {<<: [*pid1, *npm], name: npm with exec as PID 1}

  # Docker runs the shell form of CMD with /bin/sh -c, and the list form as it is.
  # want: fail hang/not-forwarded
  - {<<: *pid1, name: CMD in shell form, run: /bin/sh -c server, expect: {within: 300ms}}
  - {<<: *pid1, name: CMD as a list, run: [server], expect: *drains}

  # want: fail leak/not-forwarded
  # says: Have python3 pass TERM on to its children and wait for them.
  - {name: Python, run: python3 main.py, env: {CODE: 'subprocess.run("server")'}}
  - &execvp {name: Python with exec, run: python3 main.py, env: {CODE: 'os.execvp("server", ["server"])'}, expect: *drains}
  - {<<: *execvp, name: Python with exec under Ctrl-C, steps: *ctrl-c}
  - {<<: [*pid1, *execvp], name: Python with exec as PID 1}
  - &python
    name: Python passes it on
    run: python3 main.py
    env:
      CODE: |
        child = subprocess.Popen("server")
        for s in SIGINT, SIGTERM: signal.signal(s, lambda *_: child.terminate())
        child.wait()
    expect: *waits
  - {<<: *python, name: Python under Ctrl-C, steps: *ctrl-c}
  - {<<: [*pid1, *python], name: Python as PID 1}

  # want: fail leak/not-forwarded
  - {name: Node, run: node main.js}
  - &node
    name: Node passes it on
    run: node main.js
    env: {CODE: "for (const s of ['SIGINT', 'SIGTERM']) process.on(s, () => child.kill())"}
    expect: *waits
  - {<<: *node, name: Node under Ctrl-C, steps: *ctrl-c}
  - {<<: [*pid1, *node], name: Node as PID 1}

  # want: fail leak/not-forwarded
  - {name: Go, run: programs not-forwarded run}
  # want: fail exit
  - {name: Go takes every error for a failure, run: programs not-forwarded trust-error, expect: {output: [stopped, context canceled]}}
  - &go {name: Go passes it on, run: programs not-forwarded forward, expect: *drains}
  - {<<: *go, name: Go under Ctrl-C, steps: *ctrl-c}
  - {<<: [*pid1, *go], name: Go as PID 1}
  - {<<: *go, name: Go over a child with no handler, env: {HANDLER: none}, expect: {exit: 143}}
  - {<<: *go, name: Go over such a child under Ctrl-C, env: {HANDLER: none}, steps: *ctrl-c, expect: {exit: 130}}
  - {<<: *go, name: Go over a child that fails to stop, env: {STATUS: "3"}, expect: {exit: 3}}
