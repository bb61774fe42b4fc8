parallel: true
defaults:
  steps: [wait: {call: python*/wait}, signal: TERM]
  expect: {within: 500ms}
cases:
  # want: fail hang/signal-lost
  # says: Block the signal before you test the flag, and wait with sigsuspend, ppoll or pselect, which unblock it.
  - {name: pauses, run: races pause, sweep: calls, steps: &served [wait: ready, signal: TERM]}
  - {name: suspends, run: races pause fixed, sweep: calls, steps: *served}
  # want: fail hang/signal-lost
  # says: Block the signal across the fork, until the child's pid is stored.
  - {name: a wrapper, run: races wrapper, sweep: calls, steps: *served}
  - {name: a wrapper that blocks it, run: races wrapper fixed, sweep: calls, steps: *served}
  # want: fail hang/signal-lost
  # says: Wait in select on the descriptor of signal.set_wakeup_fd, as asyncio does, or sleep in short steps.
  - name: CPython sleeps
    run: [python3, -Ic, "import signal, sys, time; signal.signal(15, lambda *_: sys.exit()); time.sleep(1000)"]
  - name: in short steps
    run: [python3, -Ic, "import signal, sys, time; signal.signal(15, lambda *_: sys.exit())\nwhile True: time.sleep(0.1)"]
    expect: {within: 5s}
  - name: CPython selects
    run:
      - python3
      - -Ic
      - |
        import select, signal, socket, sys
        wakeup, notify = socket.socketpair()
        notify.setblocking(False)
        signal.set_wakeup_fd(notify.fileno())
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        select.select([wakeup], [], [], 1000)
    expect: {within: 5s}
