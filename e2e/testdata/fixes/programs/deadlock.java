import java.util.concurrent.CountDownLatch;

/** Each deadlock of a shutdown, and the same program without it. */
class Deadlock {
    static final Object A = new Object(), B = new Object();
    static final CountDownLatch closing = new CountDownLatch(1);

    interface Wait { void run() throws InterruptedException; }

    static void uninterrupted(Wait wait) {
        try {
            wait.run();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void hook(Runnable work) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            System.out.println("closing");
            work.run();
            System.out.println("closed");
        }));
    }

    static void hookWantsLock() {
        hook(() -> { synchronized (A) {} });
    }

    static void hookJoins(Runnable last) {
        Thread main = Thread.currentThread();
        hook(() -> {
            closing.countDown();
            uninterrupted(main::join);
        });
        System.out.println("ready");
        uninterrupted(closing::await);
        last.run();
    }

    /** The worker takes its second lock only once the shutdown has begun. */
    static void workerTakesAThenB() {
        CountDownLatch holding = new CountDownLatch(1);
        new Thread(() -> {
            synchronized (A) {
                holding.countDown();
                uninterrupted(closing::await);
                synchronized (B) {}
            }
        }).start();
        uninterrupted(holding::await);
    }

    public static void main(String[] args) throws InterruptedException {
        switch (args[0]) {
            case "hook-exits":
                hook(() -> System.exit(1));
                break;
            case "hook-returns":
                hook(() -> {});
                break;
            case "hook-halts":
                hook(() -> Runtime.getRuntime().halt(1));
                break;
            case "exit-under-lock":
                hookWantsLock();
                synchronized (A) { System.exit(1); }
                break;
            case "exit-after-lock":
                hookWantsLock();
                synchronized (A) {}
                System.exit(1);
                break;
            case "exit-in-new-thread":
                hookWantsLock();
                synchronized (A) { new Thread(() -> System.exit(1)).start(); }
                break;
            case "joined-exits":
                hookJoins(() -> System.exit(1));
                return;
            case "joined-returns":
                hookJoins(() -> {});
                return;
            case "two-orders":
                workerTakesAThenB();
                hook(() -> {
                    synchronized (B) {
                        closing.countDown();
                        synchronized (A) {}
                    }
                });
                break;
            case "one-order":
                workerTakesAThenB();
                hook(() -> {
                    closing.countDown();
                    synchronized (A) { synchronized (B) {} }
                });
                break;
            default:
                throw new IllegalArgumentException(args[0]);
        }
        System.out.println("ready");
        Thread.sleep(1_000_000);
    }
}
