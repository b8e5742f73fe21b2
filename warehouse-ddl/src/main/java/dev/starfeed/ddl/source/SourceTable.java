package dev.starfeed.ddl.source;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A source table at one moment.
 *
 * @param id stays the same through a rename, and differs for a table made anew under the same name
 * @param columns all of them, in the source's order
 * @param primaryKey empty if there is none
 * @param identity the columns by which a change names its row, unique within a part and never NULL;
 *     empty for a bag of rows, whose changes carry the whole old row
 * @param inParts whether the rows lie in partitions or child tables; each row then carries the id
 *     of its part, so that one part can be truncated alone
 * @param marks whatever else the source needs to remember of this moment; only it reads them, apart
 *     from {@link #FLEETING}
 */
public record SourceTable(
    TableName name,
    long id,
    List<SourceColumn> columns,
    List<String> primaryKey,
    List<String> identity,
    boolean inParts,
    Map<String, String> marks) {

  /** The marks of a table whose source may be unable to give its rows a second time. */
  public static final Map<String, String> FLEETING = Map.of("rows", "fleeting");

  /** Whether the warehouse may have the only record of some rows. */
  public boolean fleeting() {
    return marks.entrySet().containsAll(FLEETING.entrySet());
  }

  public SourceTable withMarks(Map<String, String> others) {
    return new SourceTable(name, id, columns, primaryKey, identity, inParts, others);
  }

  public Optional<SourceColumn> column(int number) {
    return columns.stream().filter(column -> column.number() == number).findFirst();
  }
}
