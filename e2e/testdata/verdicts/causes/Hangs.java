import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** Takes TERM or System.exit badly, in the way that its first argument names. */
public class Hangs {
    static final Object first = new Object(), second = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static final CountDownLatch stopping = new CountDownLatch(1), held = new CountDownLatch(1);

    interface Body { void run() throws Exception; }

    static Thread thread(String name, Body body) {
        return new Thread(() -> {
            try { body.run(); } catch (Exception e) { throw new RuntimeException(e); }
        }, name);
    }

    static void hook(Body body) {
        Runtime.getRuntime().addShutdownHook(thread("closer", () -> {
            stopping.countDown();
            System.out.println("closing");
            body.run();
        }));
        System.out.println("ready");
    }

    static void nap() throws Exception { Thread.sleep(1_000_000); }

    static void lockBoth() throws Exception {
        thread("worker", () -> { synchronized (second) { held.countDown(); synchronized (first) {} } }).start();
        held.await();
        synchronized (second) {}
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        switch (args[0]) {
        case "exit-in-hook": hook(() -> System.exit(0)); break;
        case "exit-under-monitor":
            hook(() -> { synchronized (first) {} });
            synchronized (first) { System.exit(0); }
        case "exit-under-lock":
            hook(lock::lock);
            lock.lock();
            System.exit(0);
        case "hook-joins-exit":
            hook(main::join);
            stopping.await();
            System.exit(0);
        case "two-locks": hook(() -> { synchronized (first) { lockBoth(); } }); break;
        case "spin": hook(() -> { while (true) {} }); break;
        case "exit-beside-slow-hook":
            hook(Hangs::nap);
            stopping.await();
            System.exit(0);
        case "hook-starts-exit": hook(() -> { thread("exiter", () -> System.exit(0)).start(); nap(); }); break;
        case "holder-sleeps": synchronized (first) { hook(() -> { synchronized (first) {} }); nap(); }
        case "other-threads-deadlocked":
            thread("other", () -> { synchronized (first) { lockBoth(); } }).start();
            held.await();
            hook(Hangs::nap);
            break;
        case "joins-sleeper-beside-deadlock":
            thread("other", () -> { synchronized (first) { lockBoth(); } }).start();
            held.await();
            hook(main::join);
            break;
        case "namesakes":
            ReentrantLock other = new ReentrantLock();
            hook(() -> {
                lock.lock();
                thread("closer", () -> { other.lock(); held.countDown(); lock.lock(); }).start();
                held.await();
                other.lock();
            });
        }
        nap();
    }
}
