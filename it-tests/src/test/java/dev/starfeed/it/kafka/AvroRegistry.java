package dev.starfeed.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;

/**
 * A schema registry on the loopback address, and a converter that writes Avro for it as Confluent's
 * documents: optional values as unions, and Connect's names and parameters as properties.
 */
final class AvroRegistry implements Converter, AutoCloseable {
  static final String PASSWORD = "registry-secret";

  /** What to answer in place of a schema, or 200. */
  volatile int status = 200;

  private final HttpServer server;
  private final List<org.apache.avro.Schema> schemas = new CopyOnWriteArrayList<>();
  private final Map<Schema, Integer> ids = new HashMap<>();

  AvroRegistry() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/schemas/ids/", this::answer);
    server.start();
  }

  String url() {
    return "http://reader:" + PASSWORD + "@127.0.0.1:" + server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    int id = Integer.parseInt(exchange.getRequestURI().getPath().replaceFirst(".*/", ""));
    String wanted =
        "Basic " + Base64.getEncoder().encodeToString(("reader:" + PASSWORD).getBytes(UTF_8));
    int code =
        !wanted.equals(exchange.getRequestHeaders().getFirst("Authorization"))
            ? 401
            : id >= schemas.size() ? 404 : status;
    byte[] body =
        new ObjectMapper()
            .writeValueAsBytes(
                code == 200 ? Map.of("schema", schemas.get(id).toString()) : Map.of());
    exchange.sendResponseHeaders(code, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  @Override
  public byte[] fromConnectData(String topic, Schema schema, Object value) {
    int id =
        ids.computeIfAbsent(
            schema,
            first -> {
              schemas.add(required(schema, new HashMap<>()));
              return schemas.size() - 1;
            });
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(ByteBuffer.allocate(5).put((byte) 0).putInt(id).array());
    BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(out, null);
    try {
      new GenericDatumWriter<>(schemas.get(id))
          .write(datum(schemas.get(id), schema, value), encoder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  private static org.apache.avro.Schema avro(
      Schema schema, Map<String, org.apache.avro.Schema> records) {
    org.apache.avro.Schema avro = required(schema, records);
    return schema.isOptional() ? org.apache.avro.Schema.createUnion(primitive("NULL"), avro) : avro;
  }

  private static org.apache.avro.Schema required(
      Schema schema, Map<String, org.apache.avro.Schema> records) {
    if (records.containsKey(schema.name())) {
      return records.get(schema.name());
    }
    org.apache.avro.Schema avro =
        switch (schema.type()) {
          case STRUCT ->
              org.apache.avro.Schema.createRecord(
                  schema.name(),
                  null,
                  null,
                  false,
                  schema.fields().stream()
                      .map(
                          field ->
                              new org.apache.avro.Schema.Field(
                                  field.name(), avro(field.schema(), records)))
                      .toList());
          case ARRAY -> org.apache.avro.Schema.createArray(avro(schema.valueSchema(), records));
          case MAP -> org.apache.avro.Schema.createMap(avro(schema.valueSchema(), records));
          case INT8, INT16, INT32 -> primitive("INT");
          case INT64 -> primitive("LONG");
          case FLOAT32 -> primitive("FLOAT");
          case FLOAT64 -> primitive("DOUBLE");
          default -> primitive(schema.type().name());
        };
    if (schema.type() == Schema.Type.STRUCT) {
      records.put(schema.name(), avro);
    } else if (schema.type() == Schema.Type.INT16) {
      avro.addProp("connect.type", "int16");
    }
    if (schema.name() != null) {
      avro.addProp("connect.name", schema.name());
    }
    if (schema.parameters() != null) {
      avro.addProp("connect.parameters", schema.parameters());
    }
    return avro;
  }

  private static org.apache.avro.Schema primitive(String type) {
    return org.apache.avro.Schema.create(org.apache.avro.Schema.Type.valueOf(type));
  }

  private static Object datum(org.apache.avro.Schema optional, Schema schema, Object value) {
    org.apache.avro.Schema avro = optional.isUnion() ? optional.getTypes().get(1) : optional;
    if (value instanceof Struct struct) {
      GenericData.Record record = new GenericData.Record(avro);
      for (Field field : schema.fields()) {
        record.put(
            field.name(),
            datum(
                avro.getField(field.name()).schema(),
                field.schema(),
                struct.getWithoutDefault(field.name())));
      }
      return record;
    } else if (value instanceof List<?> list) {
      return Lists.transform(
          list, item -> datum(avro.getElementType(), schema.valueSchema(), item));
    } else if (value instanceof BigDecimal number) {
      return ByteBuffer.wrap(Decimal.fromLogical(schema, number));
    }
    return value instanceof byte[] bytes
        ? ByteBuffer.wrap(bytes)
        : value instanceof Short small ? (Object) small.intValue() : value;
  }

  @Override
  public SchemaAndValue toConnectData(String topic, byte[] value) {
    throw new UnsupportedOperationException("It only writes");
  }

  @Override
  public void configure(Map<String, ?> settings, boolean key) {}

  @Override
  public void close() {
    server.stop(0);
  }
}
