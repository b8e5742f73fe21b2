package dev.starfeed.staging.file.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the table in rows of cells: its header below any titles, and its end above any total. */
final class Grid {
  static final int HEAD_ROWS = 100;
  static final int MAX_WIDTH = 16_384;

  private static final int UNNAMED = -1;
  private static final int LONGEST_TOTAL = 16;
  private static final Pattern FIGURE = Pattern.compile("[-+(]?\\d[-\\d.,:/ T)]*+");
  private static final Pattern TOTAL = Pattern.compile("(?i)((grand )?totals?|sum|summe|gesamt):?");

  /** Without kinds, all cells are as they were written. */
  @SuppressWarnings("ArrayRecordComponent") // One for each row of a large file; never compared.
  record Row(
      long line, @Nullable String[] cells, Kind @Nullable [] kinds, Supplier<String> original) {
    boolean has(int index) {
      String cell = index < cells.length ? cells[index] : null;
      return cell != null && !cell.isBlank();
    }

    String cell(int index) {
      String cell = index < cells.length ? cells[index] : null;
      return cell == null ? "" : cell.strip();
    }

    int firstFilled() {
      int index = 0;
      while (index < cells.length && !has(index)) {
        index++;
      }
      return index;
    }

    boolean blank() {
      return firstFilled() == cells.length;
    }

    IntStream filledCells() {
      return IntStream.range(0, cells.length).filter(this::has);
    }

    int filled() {
      return (int) filledCells().count();
    }

    int extent() {
      return filledCells().max().orElse(-1) + 1;
    }

    boolean isFigure(int index) {
      return FIGURE.matcher(cell(index)).matches();
    }

    Row kept() {
      String text = original.get();
      return new Row(line, cells, kinds, () -> text);
    }
  }

  private final RowSink.Form form;
  private final ReadOptions options;
  private final RowSink sink;
  private final List<Row> head = new ArrayList<>();
  private long headSize;
  private final Set<String> names = new HashSet<>();
  private boolean begun;
  private int[] slots = {};
  private int fewest;
  private int most;
  private @Nullable Row heading;
  private @Nullable Row perhapsTotal;

  Grid(RowSink.Form form, ReadOptions options, RowSink sink) {
    this.form = form;
    this.options = options;
    this.sink = sink;
  }

  static boolean isSpace(char next) {
    return next == ' ' || next == '\t' || next == '\u00a0';
  }

  void add(Row row) throws IOException {
    if (row.blank() || isAboveGivenHeader(row.line())) {
      return;
    } else if (begun) {
      body(row);
      return;
    }
    Row kept = row.kept();
    head.add(kept);
    headSize += kept.original().get().length();
    if (head.size() == HEAD_ROWS || headSize > RowSink.MAX_ROW) {
      begin();
    }
  }

  /** A line that could not be split into cells. */
  void broken(long line, String original, String reason) {
    if (!isAboveGivenHeader(line)) {
      sink.bad(line, original, reason);
    }
  }

  void end() throws IOException {
    if (!begun && !head.isEmpty()) {
      begin();
    }
    if (perhapsTotal != null && options.total() == ReadOptions.Total.REJECT) {
      sink.bad(
          perhapsTotal.line(),
          perhapsTotal.original().get(),
          "it looks like a total of the rows above; set total: skip, or total: load");
    }
  }

  private boolean isAboveGivenHeader(long line) {
    return options.header() != null && line < options.header();
  }

  /** A sheet leaves out its empty cells, so only separated text can have too few or too many. */
  private boolean separated() {
    return form.separator() != 0;
  }

  private void begin() throws IOException {
    begun = true;
    sink.begin(form);
    int firstRow = 0;
    if (options.header() == null || options.header() > 0) {
      int header = options.header() == null ? findHeader() : 0;
      name(head.get(header));
      firstRow = header + 1;
    } else {
      fewest = most = head.get(0).cells().length;
      IntStream.range(0, most).forEach(this::slotOf);
    }
    for (Row row : head.subList(firstRow, head.size())) {
      body(row);
    }
    head.clear();
  }

  private int findHeader() {
    int usual =
        separated()
            ? Width.usualAmong(head.stream().map(row -> row.cells().length).toList()).fields()
            : MAX_WIDTH;
    int fullest =
        head.stream().filter(row -> row.extent() <= usual).mapToInt(Row::filled).max().orElse(0);
    int index =
        IntStream.range(0, head.size())
            .filter(at -> 2 * head.get(at).filled() > fullest && !isTitle(at, usual))
            .findFirst()
            .orElse(0);
    Row header = head.get(index);
    if (header.isFigure(0)) {
      throw new UnreadableFile(
          "has a value in " + form.unit() + " " + header.line() + ", where a header should begin",
          "Say where the column names are, as in header: "
              + header.line()
              + ", or write header: 0 if there are none. For one column with decimal commas, add"
              + " separator: \";\"");
    } else if (index > 0) {
      sink.remark("has its header in " + form.unit() + " " + header.line() + ", below a title");
    }
    return index;
  }

  /** Whether a row is emptier than most below it, and one of those is a likelier header. */
  private boolean isTitle(int index, int usual) {
    Row row = head.get(index);
    List<Row> below =
        head.subList(index + 1, head.size()).stream()
            .filter(later -> later.extent() <= usual)
            .toList();
    if (below.isEmpty()) {
      return false;
    } else if (row.cell(0).startsWith("#") && isAboveFigures(below)) {
      return true;
    }
    int median = below.stream().mapToInt(Row::filled).sorted().toArray()[below.size() / 2];
    // Data frames and pivot tables leave the first column unnamed.
    int filled = row.filled() + (row.has(0) || !below.get(0).has(row.firstFilled() - 1) ? 0 : 1);
    return filled < median
        && below.stream()
            .filter(later -> later.filled() >= median)
            .findFirst()
            .filter(full -> full.filledCells().noneMatch(full::isFigure))
            .isPresent();
  }

  /** Whether the first row has only words, and the others all begin with a figure. */
  private static boolean isAboveFigures(List<Row> rows) {
    Row first = rows.get(0);
    return rows.size() > 1
        && first.filledCells().noneMatch(first::isFigure)
        && first.has(0)
        && rows.stream().skip(1).allMatch(row -> row.isFigure(0));
  }

  private void name(Row header) {
    heading = header.filled() > 1 ? header : null;
    fewest = header.extent();
    most = header.cells().length;
    slots = new int[most];
    for (int index = 0; index < most; index++) {
      slots[index] = header.has(index) ? slot(header.cell(index)) : UNNAMED;
    }
  }

  private int slot(String name) {
    return sink.slot(ColumnNames.free(name, names::add), null);
  }

  /** A column without a name comes into being with its first value. */
  private int slotOf(int index) {
    if (index >= slots.length) {
      int known = slots.length;
      slots = Arrays.copyOf(slots, index + 1);
      Arrays.fill(slots, known, slots.length, UNNAMED);
    }
    if (slots[index] == UNNAMED) {
      slots[index] = slot("column_" + (index + 1));
    }
    return slots[index];
  }

  private void body(Row row) throws IOException {
    // Files that were joined end to end, and printed reports, have their header again and again.
    if (heading != null && Arrays.equals(heading.cells(), row.cells())) {
      return;
    }
    if (perhapsTotal != null) {
      Row notLast = perhapsTotal;
      perhapsTotal = null;
      send(notLast);
    }
    if (options.total() != ReadOptions.Total.LOAD && looksLikeTotal(row)) {
      perhapsTotal = row.kept();
    } else {
      send(row);
    }
  }

  private static boolean looksLikeTotal(Row row) {
    int first = row.firstFilled();
    String label = row.cell(first);
    return label.length() <= LONGEST_TOTAL
        && Character.isLetter(label.charAt(0))
        && TOTAL.matcher(label).matches()
        && row.filled() > 1
        && row.filledCells().skip(1).allMatch(row::isFigure);
  }

  private void send(Row row) throws IOException {
    @Nullable String[] cells = row.cells();
    Kind[] kinds = row.kinds();
    int width = separated() ? Math.min(most, cells.length) : cells.length;
    for (int index = 0; index < width; index++) {
      boolean named = index < slots.length && slots[index] != UNNAMED;
      if (named || row.has(index)) {
        sink.value(slotOf(index), cells[index], kinds == null ? Kind.WRITTEN : kinds[index]);
      }
    }
    if (separated() && (cells.length < fewest || (cells.length > most && row.extent() > most))) {
      sink.bad(
          row.line(),
          row.original().get(),
          "it has " + cells.length + " field(s), and the table has " + fewest);
    } else {
      sink.row(row.line(), row.original());
    }
  }
}
