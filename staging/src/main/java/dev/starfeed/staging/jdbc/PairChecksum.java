package dev.starfeed.staging.jdbc;

import static java.util.Objects.requireNonNull;

import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.staging.poll.Line;
import dev.starfeed.staging.poll.Spool;
import dev.starfeed.staging.source.Memory;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/**
 * Shows that nothing was deleted or committed late, without moving any pair of key and watermark. A
 * PostgreSQL source sums hashes of its pairs below the floor. The warehouse sums those of all its
 * pairs, less the ones whose keys the source now has at or above the floor.
 */
record PairChecksum(PolledTable table, Floor floor, JdbcReading reading, Memory memory) {
  private static final int KEYS_A_QUERY = 10_000;

  /** False also where it cannot tell. */
  boolean agrees() throws IOException {
    if (!(table.rows() instanceof Dialect.Kindred source)
        || !table.keyIsSpelledAlike()
        || !memory.isPostgres()) {
      return false;
    }
    Sql below = Sql.of("(${above}) IS NOT TRUE", new Sql(floor.condition(source, floor.literal())));
    AtomicReference<BigInteger> difference = new AtomicReference<>(BigInteger.ZERO);
    try (Spool recent = new Spool()) {
      Line.each(reading.select(table, table.key(), floor), key -> recent.add(0, key));
      Both.run(
          () ->
              difference.accumulateAndGet(
                  new BigInteger(reading.ask(source, sum(new Sql(source.sql()), below))),
                  BigInteger::add),
          () -> difference.accumulateAndGet(heldApartFrom(recent), BigInteger::subtract));
    }
    return BigInteger.ZERO.equals(difference.get());
  }

  private BigInteger heldApartFrom(Spool keys) throws IOException {
    BigInteger sum = held(Sql.TRUE);
    List<Line> some = new ArrayList<>();
    for (long left = keys.count(); left > 0; left--) {
      some.add(requireNonNull(keys.next()).line());
      if (left == 1 || some.size() == KEYS_A_QUERY) {
        sum = sum.subtract(held(hasKeyAmong(some)));
        some.clear();
      }
    }
    return sum;
  }

  private BigInteger held(Sql condition) {
    return new BigInteger(memory.ask(table.name(), held -> sum(held, condition)));
  }

  private Sql hasKeyAmong(List<Line> keys) {
    List<String> types = table.keyTypes();
    return Sql.of(
        "(${key}) IN (SELECT * FROM unnest(${arrays}))",
        Sql.names(table.key()),
        Sql.list(
            IntStream.range(0, types.size()).boxed().toList(),
            field ->
                Sql.of(
                    "ARRAY[${values}]::${type}[]",
                    Sql.list(keys, key -> Sql.literal(requireNonNull(key.text(field)))),
                    new Sql(types.get(field)))));
  }

  /**
   * Each value's hash seeds the next one's. The hash of a whole row would be linear in theirs, and
   * miss values that have changed places. The watermark comes first, as a NULL ignores its seed.
   */
  private Sql sum(Sql rows, Sql condition) {
    Sql hash = hash(floor.column(), Sql.number(0));
    for (String column : table.key()) {
      hash = hash(column, hash);
    }
    return Sql.of(
        "SELECT coalesce(sum(${hash}), 0) FROM ${rows} WHERE ${condition}", hash, rows, condition);
  }

  private static Sql hash(String column, Sql seed) {
    return Sql.of("hash_array_extended(ARRAY[${column}], ${seed})", Sql.name(column), seed);
  }
}
