package dev.starfeed.it.values;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/**
 * A type, and what to try in it.
 *
 * @param edges values as text
 * @param random an expression over {@code r}, from 0 to 1, {@code n}, a whole number, and {@code
 *     h}, a hash
 * @param large an expression for a value that is stored out of line; empty if the type has none
 */
public record Samples(String type, List<String> edges, String random, String large) {
  public static final String TYPES =
      """
      CREATE EXTENSION hstore; CREATE EXTENSION citext; CREATE EXTENSION ltree; CREATE EXTENSION cube;
      CREATE TYPE hue AS ENUM ('red', 'NULL', '', 'a,"b" \\');
      CREATE DOMAIN quantity AS numeric(8,2) CHECK (VALUE > 0);
      CREATE DOMAIN numbers AS int[];
      CREATE TYPE place AS (name text, hue hue, at timestamptz, sizes quantity[]);
      CREATE TYPE span AS RANGE (subtype = text);
      """;

  /** One type a line: the type, the random value, the large one and then the edges. */
  private static final String TABLE =
      """
      bool | r < 0.5 | | t | f
      smallint | n % 32767 | | -32768
      int | n | | -2147483648
      bigint | n::bigint * n | | 9223372036854775807 | -9223372036854775808
      numeric | r::numeric * 10::numeric ^ (n % 60) | repeat('7', 9000) | NaN | Infinity | -Infinity | 1.500 | 1e-300 | 0.00
      numeric(5,-2) | n % 99999 | | NaN
      real | r * 10 ^ (n % 30) | | NaN | -0 | Infinity | 1e-45 | 3.4028235e38
      float8 | r * 10 ^ (n % 300) | | NaN | -0 | -Infinity | 5e-324 | 0.30000000000000004
      money | n / 100.0 | | -92233720368547758.08 | 92233720368547758.07
      date | date '2000-01-01' + n % 900000 | | infinity | -infinity | 4713-01-01 BC | 0001-12-31 BC | 12345-06-07 | 1582-10-10
      timestamp | timestamp '2000-01-01' + n * r * interval '1 min' | | infinity | -infinity | 0044-03-15 12:00 BC | 294276-12-31 23:59:59.999999 | 2024-09-29 03:00
      timestamptz | timestamptz '2000-01-01Z' + n * r * interval '1 min' | | infinity | -infinity | 0044-03-15 12:00Z BC | 99999-01-01 00:00Z | 1850-01-01 00:00:00.000001+05:53:28
      timestamp(0) | timestamp '2000-01-01' + n * r * interval '1 s' | | 1969-12-31 23:59:59
      time | time '00:00' + r * interval '24 h' | | 24:00 | 00:00:00.000001
      timetz | timetz '00:00+05:45' + r * interval '24 h' | | 24:00-15:59 | 12:00+01:02:03
      interval | make_interval(0, n % 99, 0, n % 77, 0, 0, r * 1e6) | | -1 mon 2 days -0.000001 s | 178000000 years | 24 h | 1 day | 0
      interval year to month | make_interval(0, n % 999) | | -1-2
      text | h | repeat(h, 300) |  | \\N | \\. | é 漢 🙂 | __debezium_unavailable_value | "'
      text | concat(h, chr(9), chr(10), chr(13), chr(1), chr(8), chr(11), chr(12), chr(92)) | | NULL
      varchar(9000) | h | repeat(h, 200) | \s
      char(5) | left(h, 3) | |  | a b
      "char" | chr(65 + abs(n) % 26) | | \\377 | \\
      name | h | |\s
      bytea | decode(h, 'hex') | decode(repeat(h, 600), 'hex') | \\x | \\x005cff0a
      bit(3) | (n % 8)::bit(3) | | 000
      varbit | n::bit(32) | repeat('10', 40000) |  | 0001
      uuid | h | | 00000000-0000-0000-0000-000000000000
      inet | inet '0.0.0.0' + abs(n) | | ::ffff:1.2.3.4/100 | 10.0.0.1/8
      cidr | set_masklen(inet '0.0.0.0' + abs(n), 16) | | ::/0
      macaddr | left(h, 12) | | 00:00:00:00:00:00
      macaddr8 | left(h, 16) | | ff:ff:ff:ff:ff:ff:ff:ff
      json | json_build_object(h, r) | to_json(repeat(h, 300)) | null | {"b": 1,  "b": 1e400} | "\\u0000"
      jsonb | jsonb_build_array(h, r) | to_jsonb(repeat(h, 300)) | null | {"n": 12345678901234567890.10}
      jsonpath | concat('$."', h, '"') | concat('$."', repeat(h, 300), '"') | strict $[*] ? (@ > 1)
      xml | xmlelement(name a, h) | xmlelement(name a, repeat(h, 300)) | text<b/> | <?xml version="1.1"?><a/>
      tsvector | to_tsvector('simple', h) | array_to_tsvector(ARRAY(SELECT concat(h, g) FROM generate_series(1, 300) g)) |  | 'a b':1A,2
      tsquery | h | | a & !b:*
      point | point(r, n) | | (NaN,Infinity)
      line | line(point(0, r), point(1, n)) | | {1,-1,0}
      lseg | lseg(point(0, r), point(1, n)) | | [(0,0),(0,0)]
      box | box(point(0, r), point(1, n)) | | (1,1),(0,0)
      box[] | ARRAY[box(point(0, r)), box(point(1, n))] | | {(1,1),(0,0);NULL}
      path | path(polygon(3, circle(point(r, n), 1))) | path(polygon(700, circle(point(r, n), 1))) | [(0,0),(1,1)]
      polygon | polygon(3, circle(point(r, n), 1)) | polygon(700, circle(point(r, n), 1)) | ((0,0))
      circle | circle(point(r, n), r) | | <(0,0),0>
      oid | abs(n) | | 4294967295
      xid8 | abs(n)::text | | 18446744073709551615
      xid | abs(n)::text | | 4294967295
      tid | concat('(', abs(n), ',1)') | | (0,0)
      pg_lsn | pg_lsn '0/0' + abs(n) | | FFFFFFFF/FFFFFFFF
      pg_snapshot | concat('1:', abs(n) + 1, ':') | | 10:20:10,14
      regclass | 'pg_class' | | pg_type
      int2vector | (n % 99)::text | | 1 2 3
      int[] | ARRAY[n, NULL] | array_fill(n, ARRAY[3000]) | {} | [0:1][-3:-2]={{1,2},{3,NULL}}
      text[] | ARRAY[h] | array_fill(h, ARRAY[300]) | {"NULL",NULL,"","a,b","\\\\"}
      numeric[] | ARRAY[r] | array_fill(r, ARRAY[900]) | {NaN,1.50}
      timestamptz[] | ARRAY[to_timestamp(n)] | array_fill(to_timestamp(n), ARRAY[1200]) | {infinity,"0044-03-15 12:00Z BC"}
      bytea[] | ARRAY[decode(h, 'hex')] | array_fill(decode(h, 'hex'), ARRAY[500]) | {"\\\\x",NULL}
      json[] | ARRAY[to_json(h)] | array_fill(to_json(h), ARRAY[300]) | {"null",NULL}
      uuid[] | ARRAY[h::uuid] | array_fill(h::uuid, ARRAY[600]) | {}
      int4range | int4range(n, NULL) | | empty | (,)
      numrange | numrange(0, r::numeric, '(]') | numrange(0, repeat('7', 9000)::numeric) | [1.50,Infinity]
      daterange | daterange(NULL, date '2000-01-01' + n % 9999) | | [-infinity,infinity]
      tstzrange | tstzrange(to_timestamp(n), NULL) | | ["0044-03-15 12:00Z BC",infinity)
      int8multirange | int8multirange(int8range(n, NULL)) | (SELECT range_agg(int8range(2 * g, 2 * g + 1)) FROM generate_series(1, 600) g) | {} | {[1,2),[5,)}
      span | span(h, NULL) | span(repeat(h, 300), NULL) | ["","a,b")
      span_multirange | span_multirange(span(h, NULL)) | | {}
      hue | 'red' | | NULL |  | a,"b" \\
      hue[] | '{red}' | array_fill('red'::hue, ARRAY[3000]) | {"NULL",NULL,""}
      quantity | r + 1 | | 0.01
      quantity[] | ARRAY[r + 1] | | {NULL}
      numbers | ARRAY[n] | array_fill(n, ARRAY[3000]) | {}
      numbers[] | ARRAY[ARRAY[n]::numbers] | | {"{1,2}","{}"}
      place | ROW(h, 'red', to_timestamp(n), ARRAY[r + 1]) | ROW(repeat(h, 300), NULL, NULL, NULL) | (,,,) | ("",NULL,infinity,{})
      place[] | ARRAY[ROW(h, 'red', NULL, NULL)::place] | | {"(,,,)",NULL}
      hstore | hstore(h, NULL) | hstore('k', repeat(h, 300)) |  | "a b"=>"\\""
      citext | h | repeat(h, 300) | MiXeD
      ltree | h | |  | a.b
      cube | cube(r, n) | | (1,2),(3,4)
      """;

  public static List<Samples> all() {
    return TABLE
        .lines()
        .map(Splitter.on('|').trimResults()::splitToList)
        .map(
            cells ->
                new Samples(
                    cells.get(0), cells.subList(3, cells.size()), cells.get(1), cells.get(2)))
        .toList();
  }

  /** Makes and fills a table of an {@code id} and one column for each sample, from {@code c0}. */
  public static String table(String name, List<Samples> samples, int rows, Random chance) {
    StringBuilder script = new StringBuilder("CREATE TABLE " + name + " (id int PRIMARY KEY");
    for (int column = 0; column < samples.size(); column++) {
      script.append(", c" + column + " " + samples.get(column).type());
    }
    script.append(");");
    for (int row = 0; row < rows; row++) {
      script.append("INSERT INTO " + name + " VALUES (" + row);
      for (Samples sample : samples) {
        script.append(", ").append(sample.value(row, chance));
      }
      script.append(");");
    }
    return script.toString();
  }

  /** Compares rows of such a table, with bars between their values, and names what differs. */
  public static void assertSame(List<Samples> samples, List<String> found, List<String> wanted) {
    assertThat(found).hasSameSizeAs(wanted);
    assertThat(Sets.difference(cells(samples, found), cells(samples, wanted)))
        .as("in place of %s", Sets.difference(cells(samples, wanted), cells(samples, found)))
        .isEmpty();
  }

  private static Set<String> cells(List<Samples> samples, List<String> rows) {
    Set<String> cells = new TreeSet<>();
    for (String row : rows) {
      List<String> values = Splitter.on('|').splitToList(row);
      for (int column = 0; column < samples.size(); column++) {
        cells.add(samples.get(column).type() + " " + values.get(0) + ": " + values.get(column + 1));
      }
    }
    return cells;
  }

  /** The value for a row: each edge in turn, then NULL, and then random ones. */
  public String value(int row, Random chance) {
    if (row < edges.size()) {
      return cast(Sql.literal(edges.get(row)).text());
    }
    return row == edges.size() ? cast("NULL") : drawn(random, chance);
  }

  public String largeValue(Random chance) {
    return drawn(large.isEmpty() ? random : large, chance);
  }

  private String drawn(String expression, Random chance) {
    return "(SELECT %s FROM (VALUES (%s::float8, %s, md5('%s'))) drawn (r, n, h))"
        .formatted(cast(expression), chance.nextDouble(), chance.nextInt() / 2, chance.nextLong());
  }

  private String cast(String expression) {
    return "CAST(" + expression + " AS " + type + ")";
  }
}
