parallel: true
defaults:
  run: [perl, -e, 'for (qw(a b)) { open F, ">$_.new"; print F "new"; close F }; rename "no", "no"; rename "$_.new", $_ for qw(a b)']
  copy: data
  expect: {exit: {signal: TERM}}
cases:
  - name: before the first, which fails
    steps: [wait: {call: rename}, signal: TERM]
    expect: {files: {b.new: {contains: new}, a: absent}}
  - name: after the first that succeeds, and still held later
    steps: [wait: {call: AFTER Rename}, alive: 200ms, signal: TERM]
    expect: {files: {a: exists, b: absent}}
  - name: by process and count
    steps: [wait: {call: "after perl/rename @2"}, signal: TERM]
    expect: {files: {b: exists}}
  - name: by a glob
    steps: [wait: {call: "create b.*"}, signal: TERM]
    expect: {files: {a.new: {contains: new}, b.new: absent}}
  - name: by a whole path
    steps: [wait: {call: "after create $PWD/b.new"}, key: ctrl-c]
    expect: {exit: {signal: INT}, files: {b.new: exists, a: absent}}
  - name: released by a stop command
    steps: [wait: {call: after rename}, stop: kill $PID]
    expect: {files: {b: absent}}
  - name: in a child
    run: [sh, -c, "mv state moved; mv moved last"]
    steps: [wait: {call: mv/rename last}, {signal: TERM, to: group}]
    expect: {files: {moved: exists, last: absent}}
  - name: one point after another
    run: [perl, -e, '\$SIG{HUP} = sub { mkdir "a"; mkdir "b" }; mkdir "early"; sleep 100']
    steps: [wait: {call: after mkdir}, signal: HUP, wait: {call: mkdir @2}, signal: TERM]
    expect: {files: {a: exists, b: absent}}
  - name: driven by a helper that then waits for it
    run: server
    steps: [wait: ready, exec: [perl, -MIO::Socket::INET, -e, '$s = IO::Socket::INET->new("127.0.0.1:\$ENV{PORT}"); print $s "GET / HTTP/1.0\n\n"; <$s>'],
      wait: {call: write socket}, signal: KILL]
    expect: {exit: {signal: KILL}}
  # want: fail step
  # says: ended first
  - {name: a call that is never made, steps: [wait: {call: listen}, signal: TERM]}
  # want: error setup
  # says: is already held
  - {name: held before an earlier wait, run: [sh, -c, "echo ready; read x"], steps: [wait: ready, wait: {call: write}, signal: TERM]}
  # want: fail file
  - name: a replay is compared with undisturbed runs too
    run: [sh, -c, "echo new >state"]
    steps: [wait: {call: after create state}, signal: TERM]
    expect: {files: {state: old-or-new}}
