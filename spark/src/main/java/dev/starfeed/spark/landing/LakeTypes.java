package dev.starfeed.spark.landing;

import dev.starfeed.ddl.dialect.Unfit;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Decimal;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.source.SourceType;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.loader.config.WarehouseConfig;
import dev.starfeed.loader.warehouse.Types;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The types under which selects see source columns: Iceberg's where it is exact, or else text. */
public final class LakeTypes implements Types {
  /** Marks a number that is kept as text, which Spark would calculate with as a float. */
  private static final String NUMBER_AS_TEXT = "\"C\"";

  private static final Set<String> EXACT =
      Set.of(
          "integer",
          "bigint",
          "boolean",
          "real",
          "double precision",
          "bytea",
          Column.DATE,
          Column.TIMESTAMP,
          Column.TIMESTAMPTZ);

  private final List<String> asText;
  private final String where;
  private final Set<String> matched = ConcurrentHashMap.newKeySet();

  public LakeTypes(WarehouseConfig.Lake lake, String where) {
    this.where = where;
    this.asText = lake.asText();
  }

  @Override
  public Column column(TableName table, SourceColumn column) {
    String type = builtin(column.type());
    String base = Column.baseOf(type);
    if (!isNamed(table, column)) {
      if (base.equals("smallint")) {
        return Column.of(column.name(), "integer");
      } else if (EXACT.contains(base)) {
        return Column.of(column.name(), base);
      } else if (Decimal.of(type).filter(LakeTypes::fits).isPresent()) {
        return Column.of(column.name(), type);
      }
    }
    return new Column(column.name(), "text", base.equals("numeric") ? NUMBER_AS_TEXT : null);
  }

  private boolean isNamed(TableName table, SourceColumn column) {
    List<String> names =
        Stream.of(
                "",
                table.schema() + ".",
                table.source() + ".",
                table.source() + "." + table.schema() + ".")
            .map(prefix -> prefix + table.name() + "." + column.name())
            .filter(asText::contains)
            .toList();
    matched.addAll(names);
    return !names.isEmpty();
  }

  private static boolean fits(Decimal size) {
    return size.scale() >= 0
        && size.scale() <= size.precision()
        && size.precision() <= Unfit.MAX_DIGITS;
  }

  /** The entries of {@code as_text} that name none of the columns that were asked about. */
  @Override
  public List<Problem> problems() {
    return asText.stream()
        .filter(name -> !matched.contains(name))
        .map(
            name ->
                Problem.setup(
                    "'as_text' names " + name + ", which is no column of a table that is read",
                    where,
                    "Write it as table.column, spelled as at the source"))
        .toList();
  }

  /** The name of a type that every PostgreSQL has, and {@code text} for any other. */
  static String builtin(SourceType type) {
    if (type instanceof SourceType.Collated collated) {
      return builtin(collated.type());
    }
    return type instanceof SourceType.Builtin builtin ? builtin.sql() : "text";
  }
}
