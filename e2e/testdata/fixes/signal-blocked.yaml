parallel: true
defaults:
  run: python3 $TMP/main.py
  files:
    main.py: |
      import ctypes, os, signal, sys, threading, time
      def start_threads():
          threading.Thread(target=time.sleep, args=(1000,), daemon=True).start()
          print("ready", flush=True)
      signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
      $CODE
  steps: [wait: ready, wait: {blocked: any}, signal: TERM]
cases:
  # want: fail hang/signal-blocked
  # says: Unblock it in one thread, or take it with sigwait or a signalfd.
  - name: blocked
    env: {CODE: start_threads(); time.sleep(1000)}
    expect: {within: 300ms}
  - name: unblocked
    env:
      CODE: |
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})
        start_threads()
        time.sleep(1000)
  # want: fail hang
  - name: sigwait for TERM alone, under Ctrl-C
    env: {CODE: "start_threads(); signal.sigwait({signal.SIGTERM})"}
    steps: [wait: ready, wait: {blocked: any}, key: ctrl-c]
    expect: {within: 300ms}
  - name: sigwait
    env: &sigwait
      CODE: |
        stop = {signal.SIGINT, signal.SIGTERM}  # Ctrl-C does not interrupt sigwait
        signal.pthread_sigmask(signal.SIG_BLOCK, stop)
        start_threads()
        signal.sigwait(stop)
  - {name: sigwait under Ctrl-C, env: *sigwait, steps: [wait: ready, wait: {blocked: any}, key: ctrl-c]}
  - {name: sigwait as PID 1, env: *sigwait, pid1: true, needs: pid1}
  - name: signalfd
    env:
      CODE: |
        mask = (ctypes.c_ulong * 16)(1 << signal.SIGTERM - 1)
        fd = ctypes.CDLL(None).signalfd(-1, mask, 0)
        start_threads()
        os.read(fd, 128)
  # want: fail hang/signal-blocked
  # says: A mask is inherited across exec, so unblock the signal in the child after the fork.
  - {name: a child inherits the mask, run: supervise keeps sleep 100, env: {CODE: ""}, steps: &started [wait: started, wait: {blocked: any}, signal: TERM], expect: {within: 300ms}}
  - {name: the mask is reset, run: supervise resets sleep 100, env: {CODE: ""}, steps: *started}
