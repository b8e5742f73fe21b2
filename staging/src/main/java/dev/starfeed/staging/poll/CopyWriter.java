package dev.starfeed.staging.poll;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Writes rows in COPY's text format. The last of them reach the stream at {@link #flush}. */
public final class CopyWriter implements Flushable {
  private final OutputStream out;
  private final byte[] buffer = new byte[1 << 16];
  private int size;
  private boolean inRow;
  private long rows;

  public CopyWriter(OutputStream out) {
    this.out = out;
  }

  public void value(@Nullable String text) throws IOException {
    if (inRow) {
      put('\t');
    }
    inRow = true;
    if (text == null) {
      escape('N');
      return;
    }
    if (putIfPlain(text)) {
      return;
    }
    for (byte next : text.getBytes(UTF_8)) {
      switch (next) {
        case '\\' -> escape('\\');
        case '\t' -> escape('t');
        case '\n' -> escape('n');
        case '\r' -> escape('r');
        // These need no escape, but PostgreSQL gives them one, and rows are compared by their text.
        case '\b' -> escape('b');
        case '\f' -> escape('f');
        case 0x0b -> escape('v');
        default -> put(next);
      }
    }
  }

  /** Most values are short, and ASCII with nothing to escape. */
  private boolean putIfPlain(String text) {
    int length = text.length();
    int start = size;
    if (length > buffer.length - start) {
      return false;
    }
    for (int at = 0; at < length; at++) {
      char next = text.charAt(at);
      if (next < ' ' || next > '~' || next == '\\') {
        return false;
      }
      buffer[start + at] = (byte) next;
    }
    size = start + length;
    return true;
  }

  public void endRow() throws IOException {
    put('\n');
    inRow = false;
    rows++;
  }

  public long rows() {
    return rows;
  }

  @Override
  public void flush() throws IOException {
    out.write(buffer, 0, size);
    size = 0;
  }

  private void escape(char letter) throws IOException {
    put('\\');
    put(letter);
  }

  private void put(int next) throws IOException {
    if (size == buffer.length) {
      flush();
    }
    buffer[size++] = (byte) next;
  }
}
