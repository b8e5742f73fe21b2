package dev.starfeed.staging.file.format;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** JSON and JSON Lines. A row is an object, and the fields of objects in it are columns too. */
final class JsonRows {
  private static final RowSink.Form FORM = new RowSink.Form(false, (char) 0, "line");

  /** A field, at some depth, of the rows. */
  private final class Field {
    private final String path;
    private final boolean whole;
    private final Map<String, Field> inner = new HashMap<>();
    private int slot = -1;

    Field(String path) {
      this.path = path;
      this.whole = !path.isEmpty() && sink.keepsWhole(path);
    }

    void send(JsonNode node) {
      if (node.isObject() && !whole) {
        for (Map.Entry<String, JsonNode> field : node.properties()) {
          inner
              .computeIfAbsent(field.getKey(), name -> new Field(path + ColumnNames.STEP + name))
              .send(field.getValue());
        }
        return;
      }
      slot = slot < 0 ? sink.slot(path, null) : slot;
      if (node.isContainerNode()) {
        sink.value(slot, node.toString(), Kind.JSON);
      } else {
        Kind kind = node.isTextual() ? Kind.STRING : node.isNumber() ? Kind.NUMBER : Kind.WRITTEN;
        sink.value(slot, node.isNull() ? null : node.asText(), kind);
      }
    }
  }

  private final String pointer;
  private final RowSink sink;
  private final Field top;
  private boolean begun;

  JsonRows(String pointer, RowSink sink) {
    this.pointer = pointer;
    this.sink = sink;
    this.top = new Field("");
  }

  void readDocument(Contents contents) throws IOException {
    try (Rationed text = new Rationed(contents.text())) {
      boolean any =
          JsonFile.eachRow(
              text,
              pointer,
              parser -> {
                long line = parser.currentTokenLocation().getLineNr();
                text.allowRow(line);
                JsonNode row = JsonValues.MAPPER.readTree(parser);
                text.allowAll();
                if (!begun && parser.getParsingContext().inRoot()) {
                  suggestPointer(row);
                }
                send(row, line, row::toString);
              });
      if (any) {
        begin();
      }
    }
  }

  /** Most APIs wrap their rows in an object. */
  private void suggestPointer(JsonNode whole) {
    whole.properties().stream()
        .filter(field -> field.getValue().path(0).isObject())
        .max(Comparator.comparingInt(field -> field.getValue().size()))
        .map(field -> JsonPointer.empty().appendProperty(field.getKey()))
        .ifPresent(
            array -> sink.remark("is read as one row. For the rows inside it, add rows: " + array));
  }

  void readLines(Contents contents) throws IOException {
    try (Rationed text = new Rationed(contents.text());
        BufferedReader lines = new BufferedReader(text)) {
      for (long number = 1; ; number++) {
        text.allowRow(number);
        String line = lines.readLine();
        if (line == null) {
          return;
        } else if (!line.isBlank()) {
          sendLine(line, number);
        }
      }
    }
  }

  private void sendLine(String line, long number) throws IOException {
    begin();
    JsonNode found = JsonValues.parse(line).map(whole -> whole.at(pointer)).orElse(null);
    if (found == null || found.isMissingNode()) {
      sink.bad(number, line, found == null ? "it is not valid JSON" : "it has no " + pointer);
      return;
    }
    boolean several = found.isArray() && !pointer.isEmpty();
    for (JsonNode row : several ? found : List.of(found)) {
      send(row, number, () -> several ? row.toString() : line);
    }
  }

  private void begin() {
    if (!begun) {
      begun = true;
      sink.begin(FORM);
    }
  }

  private void send(JsonNode row, long line, Supplier<String> original) throws IOException {
    begin();
    if (!row.isObject()) {
      sink.bad(line, original.get(), "it is not a JSON object");
      return;
    }
    top.send(row);
    if (JsonValues.storable(row)) {
      sink.row(line, original);
    } else {
      sink.bad(
          line,
          original.get(),
          "it holds a NUL, half a surrogate pair or a number that PostgreSQL cannot store");
    }
  }

  /** Stops a row that is too large before it fills the heap. */
  private static final class Rationed extends FilterReader {
    private static final int READ_AHEAD = 1 << 14;

    private long left = Long.MAX_VALUE;
    private long line;

    Rationed(Reader in) {
      super(in);
    }

    void allowRow(long atLine) {
      left = RowSink.MAX_ROW + READ_AHEAD;
      line = atLine;
    }

    void allowAll() {
      left = Long.MAX_VALUE;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
      int count = in.read(into, offset, length);
      left -= Math.max(0, count);
      if (left < 0) {
        throw new UnreadableFile(
            "has a row of more than 8 million characters at line " + line,
            "If the rows lie inside it, point 'rows' at their array");
      }
      return count;
    }
  }
}
