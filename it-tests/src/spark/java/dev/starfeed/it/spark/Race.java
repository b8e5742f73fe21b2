package dev.starfeed.it.spark;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Has several threads try something at the same moment. */
final class Race {
  private Race() {}

  /** The numbers of those that succeeded. */
  static List<Integer> winners(int runners, IntPredicate attempt) {
    CountDownLatch ready = new CountDownLatch(runners);
    List<CompletableFuture<Boolean>> outcomes =
        IntStream.range(0, runners)
            .mapToObj(
                runner ->
                    CompletableFuture.supplyAsync(
                        () -> {
                          ready.countDown();
                          Uninterruptibles.awaitUninterruptibly(ready);
                          return attempt.test(runner);
                        },
                        task -> new Thread(task).start()))
            .toList();
    return IntStream.range(0, runners).filter(one -> outcomes.get(one).join()).boxed().toList();
  }
}
