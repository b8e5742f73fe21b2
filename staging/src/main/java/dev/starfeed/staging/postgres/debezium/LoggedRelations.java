package dev.starfeed.staging.postgres.debezium;

import static java.util.Objects.requireNonNull;

import io.debezium.config.CommonConnectorConfig;
import io.debezium.connector.common.CdcSourceTaskContext;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresSchema;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.relational.CustomConverterRegistry;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The decoder's memory of relations. It calls each by its oid, which no rename or quote disturbs.
 */
final class LoggedRelations extends PostgresSchema {
  private final Map<Integer, Table> tables = new HashMap<>();
  private final Messages messages;

  @SuppressWarnings("unchecked") // Debezium returns a raw naming strategy.
  LoggedRelations(
      CdcSourceTaskContext<PostgresConnectorConfig> context,
      PostgresConnection connection,
      Messages messages) {
    super(
        context,
        connection.getDefaultValueConverter(),
        context.getConfig().getTopicNamingStrategy(CommonConnectorConfig.TOPIC_NAMING_STRATEGY),
        PostgresValueConverter.of(
            context.getConfig(), StandardCharsets.UTF_8, connection.getTypeRegistry()),
        new CustomConverterRegistry(List.of()));
    this.messages = messages;
  }

  @Override
  public void applySchemaChangesForTable(int relation, Table table) {
    TableId id = new TableId(null, null, Integer.toUnsignedString(relation));
    tables.put(relation, table.edit().tableId(id).create());
    messages.relation(
        id.toDoubleQuotedString(), Integer.toUnsignedLong(relation), table.retrieveColumnNames());
  }

  @Override
  public Table tableFor(int relation) {
    return requireNonNull(tables.get(relation), "a change came before its relation");
  }
}
