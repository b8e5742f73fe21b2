package dev.starfeed.spark.query;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.starfeed.ddl.dialect.SparkSpelling;
import dev.starfeed.ddl.model.Engine;
import dev.starfeed.ddl.model.TargetSpec;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.warehouse.WarehouseException;
import dev.starfeed.spark.client.Spark;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a session's queries see one batch in all targets. Each is hidden behind a temporary view of
 * the same name, which reads the branch that the ledger named when the first query ran. A name with
 * its namespace goes past the view.
 */
final class BatchViews {
  private static final Logger LOG = LoggerFactory.getLogger(BatchViews.class);
  private static final String NO_SUCH_TABLE = "42P01";

  private final Spark spark;
  private final PipelineFile file;
  private final Supplier<Optional<String>> branch = Suppliers.memoize(this::readBranch);
  private final Set<String> covered = new HashSet<>();

  BatchViews(Spark spark, PipelineFile file) {
    this.spark = spark;
    this.file = file;
  }

  void coverNamesIn(String query) {
    String text = query.toLowerCase(Locale.ROOT).replace("``", "`");
    for (TargetSpec target : file.targets()) {
      String name = target.name();
      if (text.contains(name.toLowerCase(Locale.ROOT)) && !covered.contains(name)) {
        branch.get().ifPresent(batch -> cover(name, batch));
        covered.add(name);
      }
    }
  }

  private void cover(String target, String batch) {
    try {
      spark.run(
          Sql.of(
              "CREATE OR REPLACE TEMPORARY VIEW ${name} AS SELECT * FROM ${table} VERSION AS OF"
                  + " ${batch}",
              SparkSpelling.name(target),
              table(file.warehouse().schema(), target),
              SparkSpelling.of(Sql.literal(batch))));
    } catch (WarehouseException e) {
      if (e.said().contains("Cannot find matching snapshot ID or reference name")) {
        LOG.warn("{} has no branch for the last batch yet, and is read as it stands", target);
      } else if (!e.state().equals(NO_SUCH_TABLE)) {
        throw e;
      }
    }
  }

  /** Empty before the first load. */
  private Optional<String> readBranch() {
    Sql ledger = table(new Layout(Engine.SPARK, file.warehouse().schema()).ownSchema(), "ledger");
    try {
      return spark.rows(Sql.of("SELECT value FROM ${ledger} WHERE key = 'batch'", ledger)).stream()
          .map(row -> row.getString(0))
          .findFirst();
    } catch (WarehouseException e) {
      if (!e.state().equals(NO_SUCH_TABLE)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private Sql table(String namespace, String name) {
    return Sql.join(
        ".",
        Stream.of(requireNonNull(file.warehouse().lake()).catalog(), namespace, name)
            .map(SparkSpelling::name)
            .toList());
  }
}
