// SPDX-License-Identifier: MIT
// A pool of 32 threads that is nearly idle. Once the file `contend` exists, two monitors get hot.
import java.io.File;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

public class Pool {
    static final class Ledger {}

    static final class Journal {}

    static void hold(Object lock) {
        for (;; LockSupport.parkNanos(1_000_000)) {
            synchronized (lock) {
                LockSupport.parkNanos(10_000_000);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        var pool = Executors.newFixedThreadPool(32);
        var signal = new Object();

        for (int i = 0; i < 32; i++)
            pool.submit(() -> {}).get();
        System.out.println("ready");
        while (!new File("contend").exists()) {
            pool.submit(() -> {}).get();
            synchronized (signal) {
                signal.wait(20);
            }
        }
        for (var lock : new Object[] {new Ledger(), new Journal()})
            for (int i = 0; i < 2; i++)
                pool.submit(() -> hold(lock));
    }
}
