cases:
  # Its shutdown ends by itself while the remedies are tried.
  # want: fail hang
  - name: just too slow, while a thread reads stdin
    matrix: {SECONDS: [0.75, 0.9]}
    tty: false
    run:
      - python3
      - -c
      - |
        import os, signal, threading, time
        signal.signal(signal.SIGTERM, lambda *_: (time.sleep($SECONDS), os._exit(0)))
        threading.Thread(target=os.read, args=(0, 1), daemon=True).start()
        print("ready", flush=True)
        signal.pause()
    steps: [wait: ready, signal: TERM]
    expect: {within: 400ms}
