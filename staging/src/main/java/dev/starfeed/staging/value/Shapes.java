package dev.starfeed.staging.value;

import static com.google.common.base.Preconditions.checkArgument;

import dev.starfeed.ddl.source.SourceType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Geometric values. One that PostgreSQL has no type for is extended WKB, which PostGIS casts. */
final class Shapes {
  private static final int HEADER = 5;
  private static final int HAS_SRID = 0x20000000;

  static final LogicalType GEOMETRY = LogicalType.builtin("bytea", Shapes::extendedWkb);
  static final LogicalType POINT =
      new LogicalType(new SourceType.Builtin("point"), Shapes::planePoint, Shapes::locatedPoint);
  static final LogicalType CIRCLE =
      LogicalType.builtin(
          "circle",
          value -> "<" + point(Wire.required(value, "center")) + "," + part(value, "radius") + ">");
  static final LogicalType LINE =
      LogicalType.builtin(
          "line",
          value -> "{" + part(value, "a") + "," + part(value, "b") + "," + part(value, "c") + "}");

  private Shapes() {}

  private static String planePoint(Object value) {
    checkArgument(
        Wire.wholeOrZero(value, "srid") == 0,
        "a point in a reference system, which only a text column keeps");
    return point(value);
  }

  private static String locatedPoint(Object value) {
    long srid = Wire.wholeOrZero(value, "srid");
    return srid == 0
        ? point(value)
        : "SRID=" + srid + ";POINT(" + part(value, "x") + " " + part(value, "y") + ")";
  }

  private static String point(Object value) {
    return "(" + part(value, "x") + "," + part(value, "y") + ")";
  }

  private static String part(Object value, String name) {
    return Numbers.floating(Wire.required(value, name));
  }

  private static String extendedWkb(Object value) {
    byte[] wkb = Wire.bytes(Wire.required(value, "wkb"));
    int srid = Math.toIntExact(Wire.wholeOrZero(value, "srid"));
    checkArgument(wkb.length >= HEADER, "a geometry without a header");
    ByteOrder order = wkb[0] == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    int kind = ByteBuffer.wrap(wkb).order(order).getInt(1);
    if (srid == 0 || (kind & HAS_SRID) != 0) {
      return Binaries.bytea(wkb);
    }
    return Binaries.bytea(
        ByteBuffer.allocate(wkb.length + Integer.BYTES)
            .order(order)
            .put(wkb[0])
            .putInt(kind | HAS_SRID)
            .putInt(srid)
            .put(wkb, HEADER, wkb.length - HEADER)
            .array());
  }
}
