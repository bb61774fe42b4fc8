import java.io.File;

/** Makes a file that its shutdown hook removes. With an argument, it creates and registers the file under one lock. */
public class Register {
    private static File file;

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                synchronized (Register.class) {
                    if (file != null) {
                        file.delete();
                    }
                    Runtime.getRuntime().halt(143);
                }
            }
        });
        File made = new File("job.tmp");
        synchronized (args.length > 0 ? Register.class : made) {
            made.createNewFile();
            file = made;
        }
        System.out.println("ready");
        Thread.sleep(Long.MAX_VALUE);
    }
}
