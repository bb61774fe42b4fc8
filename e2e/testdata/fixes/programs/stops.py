"""Stops in the way that its argument names, for the advice of `sigtest check`."""
import os, signal, sys, time

way = sys.argv[1]


def drain_then(second):
    def drain(*_):
        signal.signal(signal.SIGTERM, second)
        os.write(1, b"draining\n")
        time.sleep(0.7)  # This stands for a shutdown that a second signal can meet.
        os._exit(0)

    return drain


handlers = {
    "exit-0": lambda *_: os._exit(0),
    "exit-1": lambda *_: os._exit(1),
    "exit-143": lambda *_: os._exit(143),
    "raises": lambda *_: 1 / 0,
    "only-int": lambda *_: None,
    "second-fails": drain_then(lambda *_: os._exit(1)),
    "second-does-nothing": drain_then(lambda *_: None),
    "second-ends-it": drain_then(lambda *_: os._exit(143)),
    "quiet-on-epipe": signal.SIG_DFL,
}
signal.signal(signal.SIGTERM, handlers[way])
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.write(1, b"ready\n")
while way == "quiet-on-epipe":
    try:
        os.write(1, b"row\n")
    except BrokenPipeError:
        sys.exit(0)
    time.sleep(0.02)
time.sleep(1000)
