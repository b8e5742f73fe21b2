package dev.starfeed.it.daemon;

import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Two threads of this JVM that wait for each other until it is closed. */
final class Deadlock implements AutoCloseable {
  private final ExecutorService threads = Executors.newFixedThreadPool(2);
  private final CyclicBarrier bothHoldOne = new CyclicBarrier(2);

  Deadlock() {
    Lock one = new ReentrantLock();
    Lock other = new ReentrantLock();
    take(one, other);
    take(other, one);
  }

  private void take(Lock first, Lock second) {
    Future<?> unused =
        threads.submit(
            () -> {
              first.lock();
              bothHoldOne.await();
              second.lockInterruptibly();
              return true;
            });
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
