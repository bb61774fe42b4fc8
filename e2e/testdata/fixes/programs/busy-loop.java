/** A worker that the hook waits for. With "check", it looks for the hook's interrupt. */
class BusyLoop {
    public static void main(String[] args) {
        boolean checks = args[0].equals("check");
        Thread worker = new Thread(() -> {
            while (!(checks && Thread.currentThread().isInterrupted())) {}
        });
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            System.out.println("closing");
            worker.interrupt();
            Deadlock.uninterrupted(worker::join);
        }));
        worker.start();
        System.out.println("ready");
    }
}
