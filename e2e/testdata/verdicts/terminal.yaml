parallel: true
defaults:
  needs: python3
  run: python3 traffic/screen.py
  steps: [wait: {terminal: changed}, key: ctrl-c]
cases:
  - name: restored at the end
  # want: fail terminal
  # says: echo is off
  - name: the modes are left
    run: python3 traffic/screen.py modes
  # want: fail terminal
  # says: but the cursor is hidden, the alternate screen is on
  - name: the screen is left
    run: python3 traffic/screen.py screen
  - name: which can be allowed
    run: python3 traffic/screen.py screen modes
    expect: {allow: dirty-terminal}
  - name: KILL excuses it
    steps: [wait: ready, signal: KILL]
  - name: so does a hangup
    steps: [wait: ready, hangup]
  # want: fail step
  # says: it is as it was at the start
  - name: never changed
    run: cat
    steps: [{wait: {terminal: changed}, timeout: 200ms}]
  - name: stty sane restores it
    run: sh -c 'stty raw -echo; echo ready; read line; stty sane'
    steps: [wait: ready, wait: {terminal: changed}, type: "\n", wait: {terminal: restored}]

  - name: suspended and resumed twice
    steps:
      - wait: ready
      - key: ctrl-z
      - wait: {state: stopped}
      - wait: {terminal: restored}
      - {signal: CONT, to: group}
      - wait: {state: running}
      - wait: {terminal: resumed}
      - signal: TSTP
      - wait: {state: stopped}
      - wait: {terminal: restored}
      - signal: CONT
      - wait: {terminal: resumed}
      - signal: TERM
    expect: {exit: 0}
  - name: a plain program stops and goes on
    run: cat
    steps: [wait: {blocked: read}, key: ctrl-z, wait: {state: stopped}, {signal: CONT, to: group}, type: "again\n", wait: again, key: ctrl-d]
    expect: {exit: 0}
  - name: screen-restored leaves the modes to the shell
    run: python3 traffic/screen.py modes
    steps: [wait: ready, key: ctrl-z, wait: {state: stopped}, wait: {terminal: screen-restored}, signal: KILL]
  # want: fail step
  # says: echo is off
  - name: restored does not
    run: python3 traffic/screen.py modes
    steps: [wait: ready, key: ctrl-z, wait: {state: stopped}, {wait: {terminal: restored}, timeout: 200ms}]
  # want: fail step
  # says: the alternate screen is on
  - name: the screen is kept while stopped
    run: python3 traffic/screen.py screen
    steps: [wait: ready, key: ctrl-z, wait: {state: stopped}, {wait: {terminal: screen-restored}, timeout: 200ms}]
  # want: fail step
  # says: what held before the stop: the cursor is hidden, the alternate screen is on
  - name: resumed only in part
    run: python3 traffic/screen.py return
    steps:
      - wait: ready
      - key: ctrl-z
      - wait: {state: stopped}
      - signal: CONT
      - wait: continued
      - wait: {terminal: changed}
      - {wait: {terminal: resumed}, timeout: 200ms}
