"""Takes TERM badly, in the way that its first argument names."""
import os, signal, socket, subprocess, sys, threading, time

TERM = signal.SIGTERM
way, command = sys.argv[1], sys.argv[2:]


def on_term(action):
    signal.signal(TERM, lambda *_: action())


def ready():
    os.write(1, b"ready\n")


def nap():
    time.sleep(1000)


def spin():
    while True:
        pass


def poll():
    while True:
        time.sleep(0.001)


def listen():
    return socket.create_server(("127.0.0.1", int(os.environ["PORT"])))


if way == "ignore":
    signal.signal(TERM, signal.SIG_IGN)
elif way == "ignore-in-handler":
    on_term(lambda: (signal.signal(TERM, signal.SIG_IGN), nap()))
elif way == "reset-in-handler":
    on_term(lambda: (signal.signal(TERM, signal.SIG_DFL), nap()))
elif way == "block":
    signal.pthread_sigmask(signal.SIG_BLOCK, {TERM})
elif way == "sigwait":
    signal.pthread_sigmask(signal.SIG_BLOCK, {TERM})
    ready()
    signal.sigwait({TERM})
    nap()
elif way == "stop":
    on_term(lambda: os.kill(os.getpid(), signal.SIGSTOP))
elif way == "slow":
    on_term(nap)
elif way in ("spin", "poll"):
    on_term(globals()[way])
elif way == "slow-on-quit":
    signal.signal(signal.SIGQUIT, lambda *_: (os.write(1, b"stopping\n"), nap()))
elif way == "spin-in-threads":
    on_term(lambda: (threading.Thread(target=spin).start(), spin()))
elif way == "sleep-beside-spinner":
    on_term(lambda: (threading.Thread(target=spin, daemon=True).start(), nap()))
elif way == "tick":
    on_term(nap)
    ready()
    poll()
elif way == "wrap":
    subprocess.run(command)
elif way == "wrap-deaf":
    on_term(lambda: None)
    subprocess.run(command)
elif way == "wrap-collecting":
    on_term(lambda: None)
    child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    os.write(1, child.stdout.readline())
    child.communicate()
elif way == "forward-and-leave":
    signal.pthread_sigmask(signal.SIG_BLOCK, {TERM})
    child = subprocess.Popen(command, preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_UNBLOCK, {TERM}))
    signal.sigwait({TERM})
    child.terminate()
    sys.exit()
elif way == "helper-then-sleep":
    subprocess.Popen(command)
    on_term(nap)
elif way in ("read-connection", "close-then-sleep"):
    listener = listen()
    on_term(lambda: (listener.close(), way == "close-then-sleep" and nap()))
    ready()
    listener.accept()[0].recv(1)
    sys.exit()
elif way != "default":
    sys.exit("no such way")
ready()
nap()
