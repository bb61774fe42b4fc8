# TestCausesOnAJVM runs this with $JAVA and $CLASSES set, for each JDK.
parallel: true
defaults:
  env: {CLASSES: "${CLASSES:-.}"}
  run: ${JAVA:-java} -Xshare:auto -XX:TieredStopAtLevel=1 -cp $CLASSES Hangs $WAY
  steps: [wait: ready, signal: TERM, wait: closing, wait: {blocked: any}]
  expect: {within: 100ms, never: [Thread.State, Heap]} # a dump is not output
cases:
  # want: fail hang/deadlock
  # says: the shutdown hook "closer" calls System.exit, which blocks because "SIGTERM handler"
  - {name: exit in a hook, env: {WAY: exit-in-hook}}
  # want: fail hang/deadlock
  # says: thread "closer" waits for a lock held by "main"
  - {name: exit under a lock, matrix: {WAY: [exit-under-monitor, exit-under-lock]}, steps: [wait: closing, wait: {blocked: any}]}
  # want: fail hang/deadlock
  # says: thread "main" is blocked in System.exit
  - {name: a hook joins a thread in exit, env: {WAY: hook-joins-exit}}
  # want: fail hang/deadlock
  # says: "worker"
  - {name: two locks, env: {WAY: two-locks}}
  # want: fail hang/deadlock
  - {name: two threads of one name, env: {WAY: namesakes}}
  # want: fail hang/busy-loop
  # says: The thread "closer"
  - {name: a busy hook, env: {WAY: spin}, steps: [wait: ready, signal: TERM, wait: closing]}
  # want: fail hang
  # says: Hangs.nap
  - {name: a slow hook, matrix: {WAY: [exit-beside-slow-hook, hook-starts-exit, holder-sleeps, other-threads-deadlocked, joins-sleeper-beside-deadlock]}}
