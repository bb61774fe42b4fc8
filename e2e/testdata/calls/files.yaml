parallel: true
defaults:
  copy: data
  sweep: calls
  steps: [signal: TERM]
  expect: {files: {state: old-or-new}, recovers: true, leftovers: none}
cases:
  - {name: renames a fixed name, run: races publish}
  # want: fail file
  # says: state is empty (it had 4 bytes
  - {name: writes in place, run: [sh, -c, "echo new >state"], expect: {recovers: false, leftovers: any}}
  - {name: which a second run mends, run: [sh, -c, "echo new >state"], expect: {files: {state.new: absent}}}
  # want: fail file
  # says: a second run does not recover: state is missing
  - name: removes and renames
    run: [perl, -e, 'open F, ">new"; print F "new"; close F; unlink "state" or die; rename "new", "state"']
    expect: {files: {other: absent}, leftovers: any}
  - name: which loses no content
    run: [perl, -e, 'open F, ">new"; print F "new"; close F; unlink "state" or die; rename "new", "state"']
    steps: [signal: KILL]
    expect: {files: {other: absent}, leftovers: any, recovers: content}
  # want: fail file
  # says: content is nowhere in the folder
  - {name: sorts in place, run: sort -o state state, steps: [signal: KILL], expect: {files: {other: absent}, recovers: content}}
  # want: fail file
  # says: expected no leftovers, but sed
  - {name: leaves a random name, run: sed -i s/old/new/ state}
  # want: fail file
  # says: $TMPDIR/
  - {name: leaves one in TMPDIR, run: [perl, -e, 'mkdir "\$ENV{TMPDIR}/$$"; rmdir "\$ENV{TMPDIR}/$$"; open F, ">x"']}
  # want: fail file
  # says: it exited with 0
  - name: claims success
    run: [sh, -c, 'trap "exit 0" TERM; : >a; : >b']
  # want: fail file
  # says: mode 0644
  - name: takes a part for all
    run: [perl, -e, 'umask 022; exit if -e "out"; open F, ">out"; chmod 0755, "out"']
  - name: writes the time, and is slow enough for that to change
    run: [perl, -e, 'select undef, undef, undef, 0.15; open F, ">new"; print F time; close F; rename "new", "state"']
  - {name: writes its own path, run: [perl, -e, 'open F, ">new"; print F \$ENV{PWD}; close F; rename "new", "state"']}
  # want: fail file
  - name: writes the time in place
    run: [perl, -e, 'open F, ">state"; print F time, $$']
    expect: {recovers: false, leftovers: any}
  # want: fail file
  # says: lacks text that every undisturbed run writes
  - name: gives up beside the time, and exits with 0
    run: [perl, -e, '\$r = "ok"; \$SIG{TERM} = sub { \$r = "gave up" }; open F, ">new"; print F time, " $$ \$r"; close F; rename "new", "state"']
    expect: {files: {other: absent}}
  - {name: names its output at random, run: [perl, -e, 'open F, ">new"; print F "x"; close F; rename "new", "$$.out"']}
  # want: error setup
  # says: neither before nor after
  - {name: a misspelt path, run: races publish, expect: {files: {stat: old-or-new}}}
  - name: after a setup that changes the copy
    setup: [[sh, -c, "echo mine >state; : >extra"]]
    run: races publish
  - name: varies now and then
    run: [perl, -e, 'open F, ">new"; print F rand() < 0.5 ? "ab" : "ba"; close F; rename "new", "state"']
  - name: only a stale lock keeps its content from being restored
    run: [perl, -e, 'mkdir "lock" or die; unlink "state"; open F, ">out"; print F "made"; close F; rmdir "lock"']
    steps: [signal: KILL]
    expect: {files: {other: absent}, leftovers: any, recovers: content}
  # want: error setup
  # says: is not fresh for each run
  - {name: names the original, run: races publish, expect: {files: {$SPEC_DIR/data/state: old-or-new}}}
