parallel: true
x-hangs: &hangs {within: 300ms}
defaults:
  env: {HANDLER: none}
  steps: [wait: ready, signal: TERM]
cases:
  # want: fail hang/signal-ignored
  # says: Stop ignoring TERM, or install a handler. If that was inherited across exec, start the program with `env --default-signal`.
  - {name: sh ignores it, run: [sh, -c, "trap '' TERM; exec server"], expect: *hangs}
  - {name: sh without the trap, run: [sh, -c, exec server]}
  # want: fail hang/signal-ignored
  - {name: sh cannot trap what it inherited, ignore: TERM, run: [sh, -c, "trap exit TERM; echo ready; read line"], expect: *hangs}
  - {name: env restores it, ignore: TERM, run: env --default-signal=TERM server}
  - {name: env restores it for a shell, ignore: TERM, run: [env, --default-signal=TERM, sh, -c, "trap 'exit 0' TERM; echo ready; while :; do :; done"]}
  - {name: the program installs a handler, ignore: TERM, run: server, env: {HANDLER: drain}}

  # want: fail hang/signal-ignored
  - {name: Go ignores it, run: programs signal-ignored ignore, expect: *hangs}
  - {name: Go without that, run: programs signal-ignored default}
  - {name: Go restores it, ignore: TERM, run: programs signal-ignored notify}

  # want: fail hang/signal-ignored
  - name: Python ignores it
    <<: &python
      run: python3 $TMP/main.py
      files:
        main.py: |
          import signal, time
          from signal import SIG_DFL, SIG_IGN, SIGTERM
          $CODE
          print("ready", flush=True)
          time.sleep(1000)
    env: {CODE: "signal.signal(SIGTERM, SIG_IGN)"}
    expect: *hangs
  - {name: Python without that, <<: *python, env: {CODE: pass}}
  - {name: Python restores it, <<: *python, ignore: TERM, env: {CODE: "signal.signal(SIGTERM, SIG_DFL)"}}
