parallel: true
defaults:
  sweep: calls
  dir: $TMP
  files: {state: old}
  steps: [signal: TERM]
  expect: {recovers: true, leftovers: none}
cases:
  # want: fail file
  # says: Write to a new file beside it, and rename that over it.
  - {name: in place, run: [perl, -e, 'open F, "state"; $_ = uc <F>; open F, ">state"; print F']}
  - {name: by a rename, run: [perl, -e, 'open F, "state"; $_ = uc <F>; open F, ">new"; print F; close F; rename "new", "state"']}
  # want: fail file file
  # says: Rename the new file over it, and do not remove it first.
  - {name: removes it first, run: [perl, -e, 'open F, ">new"; print F "new"; close F; unlink "state" or die; rename "new", "state"']}
  - {name: only renames, run: [perl, -e, 'open F, ">new"; print F "new"; close F; rename "new", "state"']}
  # want: fail file
  # says: A second run does again what the first had done: have it skip that, or publish all of the work in one rename.
  - {name: appends again, run: [perl, -e, 'open F, ">>state"; print F "+"; close F; mkdir "done"']}
  - {name: skips that, run: [perl, -e, 'open F, ">>state"; print F "+" if -s "state" == 3; close F; mkdir "done"']}
  # want: fail file
  # says: Write under another name and rename it when it is whole, so that the next run does not take a part for all.
  - {name: a part for all, run: [perl, -e, 'exit if -e "out"; open F, ">out"; print F "all"']}
  - {name: whole or not at all, run: [perl, -e, 'exit if -e "out"; open F, ">new"; print F "all"; close F; rename "new", "out"']}
  # want: fail file
  # says: Install the handler that removes it before you create it, and keep that handler until it is gone.
  - {name: no handler, run: [sh, -c, ': >$$; exec 3>out; unlink $$'], expect: {allow: leaks}}
  - {name: a handler, run: [sh, -c, 'trap "rm -f $$; exit 143" TERM; : >$$; exec 3>out; unlink $$']}
  # want: fail file
  # says: Unless the work is done, exit with 128 plus the signal's number, also when it was a child that died of it.
  - {name: exits 0, run: [sh, -c, 'trap "exit 0" TERM; : >out']}
  - {name: exits 143, run: [sh, -c, 'trap "exit 143" TERM; : >out']}
  # want: fail leak/not-forwarded
  # says: Install the handler first, and block the signal across the fork, until the child's pid is stored.
  - {name: forks, run: races fork, steps: &served [wait: ready, signal: TERM], expect: &plain {recovers: false, leftovers: any, within: 500ms}}
  - {name: blocks it across the fork, run: races fork fixed, steps: *served, expect: *plain}
  # want: fail hang/signal-lost
  # says: Remember a request to stop that comes during the start-up, and act on it when that is over.
  - {name: forgets, run: [sh, -c, 'trap : TERM; : >out; trap exit TERM; echo ready; while :; do sleep 0.1; done'], steps: *served, expect: &slow {recovers: false, leftovers: any, within: 1s}}
  - {name: remembers, run: [sh, -c, 'trap stop=1 TERM; : >out; echo ready; until test $stop; do sleep 0.1; done'], steps: *served, expect: *slow}
