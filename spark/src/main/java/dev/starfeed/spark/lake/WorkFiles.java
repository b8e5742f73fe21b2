package dev.starfeed.spark.lake;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.starfeed.ddl.dialect.Dialect;
import dev.starfeed.ddl.dialect.SparkSpelling;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Engine;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.spark.client.Spark;
import dev.starfeed.spark.zone.Zone;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Observation;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * Tables that are Parquet files in the landing zone. Unlike a cache they outlast an executor, and
 * their sizes tell Spark which side of a join to broadcast. Files never change: a table is a list
 * of parts, each a query over some, and a statement that fails leaves the list as it was.
 */
final class WorkFiles {
  /** The parts are in Spark's spelling. */
  record Table(List<Column> columns, List<Sql> parts) {}

  private final Spark spark;
  private final Zone zone;
  private final String area;
  private final UnaryOperator<Sql> spell;
  private final LongSupplier writer;
  private final Map<List<String>, Table> tables = new HashMap<>();

  // A statement of an earlier transaction may still be writing, so no folder is used twice.
  private @Nullable String folder;
  private int folders;
  private int views;

  /**
   * @param area the zone's folder for these tables
   */
  WorkFiles(Spark spark, Zone zone, String area, UnaryOperator<Sql> spell, LongSupplier writer) {
    this.spark = spark;
    this.zone = zone;
    this.area = area;
    this.spell = spell;
    this.writer = writer;
  }

  boolean has(List<String> name) {
    return tables.containsKey(name);
  }

  /** Makes the table, or empties it. */
  void create(Sql name, List<Column> columns) {
    tables.put(Command.parts(name), new Table(columns, List.of()));
  }

  /** A subquery that stands for the table, if it is one of these. */
  @Nullable Sql rows(List<String> name) {
    Table table = tables.get(name);
    if (table == null) {
      return null;
    }
    return table.parts.isEmpty()
        ? SparkSpelling.of(
            Sql.of(
                "(SELECT ${nulls} WHERE false)",
                Rewriting.typed(table.columns, column -> new Sql("NULL"))))
        : new Sql("(" + Sql.join(" UNION ALL ", table.parts) + ")");
  }

  synchronized String newFolder() {
    if (folder == null) {
      folder = area + "/" + writer.getAsLong() + "/" + UUID.randomUUID();
    }
    return folder + "/" + ++folders;
  }

  /** Adds the rows of a folder's files, which may lack some of the table's columns. */
  synchronized void attach(List<String> name, String files, List<Column> columns) {
    Sql view = new Sql("starfeed_" + area + "_" + ++views);
    spark.run(
        Sql.of(
            "CREATE OR REPLACE TEMPORARY VIEW ${view} (${columns}) USING parquet OPTIONS (path"
                + " ${path})",
            view,
            SparkSpelling.of(Sql.list(columns, Dialect.of(Engine.SPARK)::definition)),
            Names.string(zone.uri(files))));
    List<String> given = Column.names(columns);
    Sql values =
        Rewriting.typed(
            table(name).columns,
            column -> given.contains(column) ? Sql.name(column) : new Sql("NULL"));
    add(name, Sql.of("SELECT ${values} FROM ${view}", SparkSpelling.of(values), view));
  }

  private Table table(List<String> name) {
    return requireNonNull(tables.get(name));
  }

  private void add(List<String> name, Sql part) {
    Table table = table(name);
    tables.put(
        name,
        new Table(
            table.columns, ImmutableList.<Sql>builder().addAll(table.parts).add(part).build()));
  }

  /** Returns how many rows the statement wrote. */
  long write(Command command) {
    List<Column> columns = table(command.table()).columns;
    Rewriting rewriting = new Rewriting(command, columns);
    boolean insert = command.verb().equals("INSERT");
    String query =
        spell
            .apply(
                insert
                    ? Sql.of(
                        "SELECT *, ${new} AS ${fate} FROM (${rows})",
                        Sql.number(Rewriting.UPDATED),
                        Sql.name(Rewriting.FATE),
                        rewriting.added())
                    : command.verb().equals("MERGE")
                        ? rewriting.afterMerge()
                        : rewriting.afterDelete())
            .text();
    String files = newFolder();
    long written = spark.call(query, session -> save(session.sql(query), files));
    if (written > 0) {
      if (!insert) {
        tables.put(command.table(), new Table(columns, List.of()));
      }
      attach(command.table(), files, columns);
    }
    return written;
  }

  private long save(Dataset<Row> rows, String files) {
    org.apache.spark.sql.Column fate = functions.col(SparkSpelling.name(Rewriting.FATE).text());
    Observation counting = new Observation();
    rows.observe(counting, functions.count_if(fate.notEqual(Rewriting.KEPT)).as("written"))
        .filter(fate.notEqual(Rewriting.DELETED))
        .drop(Rewriting.FATE)
        .write()
        .parquet(zone.uri(files));
    try {
      return (Long) requireNonNull(counting.getAsJava().get("written"));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  /** Does a simple INSERT or DELETE without a job, by leaving it to whoever reads the table. */
  void defer(Command command) {
    List<Column> columns = table(command.table()).columns;
    Rewriting rewriting = new Rewriting(command, columns);
    if (command.verb().equals("INSERT")) {
      add(command.table(), spell.apply(rewriting.added()));
    } else {
      Sql kept =
          Sql.of(
              "SELECT ${columns} FROM (${rows}) WHERE ${fate} = ${kept}",
              Sql.names(Column.names(columns)),
              rewriting.afterDelete(),
              Sql.name(Rewriting.FATE),
              Sql.number(Rewriting.KEPT));
      tables.put(command.table(), new Table(columns, List.of(spell.apply(kept))));
    }
  }

  /** What takes the tables back to how they are now. */
  Runnable savepoint() {
    Map<List<String>, Table> saved = Map.copyOf(tables);
    return () -> tables.putAll(saved);
  }

  void forgetAll() {
    tables.clear();
  }

  /** Forgets the tables, and removes their files. */
  synchronized void removeAll() {
    forgetAll();
    views = 0;
    String used = folder;
    folder = null;
    if (used != null) {
      zone.remove(used.substring(0, used.lastIndexOf('/')));
    }
  }

  /** Removes what earlier writers have left, and nothing of a later one. */
  void removeLeftovers() {
    zone.list(area).stream()
        .map(path -> Splitter.on('/').splitToList(path).get(1))
        .distinct()
        .filter(owner -> owner.matches("\\d{1,18}") && Long.parseLong(owner) < writer.getAsLong())
        .forEach(owner -> zone.remove(area + "/" + owner));
  }
}
