package dev.starfeed.staging.postgres.debezium;

import static java.util.Objects.requireNonNull;

import io.debezium.config.Configuration;
import io.debezium.connector.common.CdcSourceTaskContext;
import io.debezium.connector.postgresql.PostgresConnector;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresConnectorTask;
import io.debezium.connector.postgresql.PostgresSchema;
import io.debezium.connector.postgresql.PostgresType;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import io.debezium.relational.Column;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Task;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/** Debezium's PostgreSQL connector, with a decoder that takes every column for text. */
public final class TextConnector extends PostgresConnector {
  @Override
  public Class<? extends Task> taskClass() {
    return TextTask.class;
  }

  @Override
  protected void validateConnection(Map<String, ConfigValue> values, Configuration settings) {
    // The source has checked it, with better messages.
  }

  /** The connector's task. */
  public static final class TextTask extends PostgresConnectorTask {
    private @Nullable CdcSourceTaskContext<PostgresConnectorConfig> prepared;

    @Override
    public CdcSourceTaskContext<PostgresConnectorConfig> preStart(Configuration settings) {
      prepared = super.preStart(settings);
      return prepared;
    }

    @Override
    protected ReplicationConnection buildReplicationConnection(
        PostgresConnection connection, PostgresSchema schema, PostgresConnectorConfig settings) {
      Reading reading = Reading.of(settings.getJdbcConfig());
      Messages messages = new Messages(reading.listener);
      ReplicationConnection replication =
          ReplicationConnection.builder(settings)
              .withSlot(settings.slotName())
              .withPublication(settings.publicationName())
              .withPublicationAutocreateMode(PostgresConnectorConfig.AutoCreateMode.DISABLED)
              .withTableFilter(settings.getTableFilters())
              .withPlugin(PostgresConnectorConfig.LogicalDecoder.PGOUTPUT)
              .dropSlotOnClose(false)
              .statusUpdateInterval(Duration.ofSeconds(10))
              .withTypeRegistry(new OnlyText(connection))
              .withSchema(new LoggedRelations(requireNonNull(prepared), connection, messages))
              .jdbcMetadataConnection(new NoDefinitions(settings, connection))
              .build();
      return new TappedConnection(replication, reading, messages);
    }
  }

  /** Keeps the decoder from parsing values. */
  private static final class OnlyText extends TypeRegistry {
    private final @Nullable PostgresType text;

    OnlyText(PostgresConnection connection) {
      super(connection, Set.of("pg_catalog"));
      text = super.get(Oid.TEXT);
    }

    // The registry also looks types up while it is being built.
    @Override
    public PostgresType get(int oid) {
      return text == null ? super.get(oid) : text;
    }

    @Override
    public PostgresType get(String schema, String name) {
      return text == null ? super.get(schema, name) : text;
    }
  }

  /** Keeps the decoder from asking today's catalog about a table in the log. */
  private static final class NoDefinitions extends PostgresConnection {
    private final PostgresConnection shared;

    NoDefinitions(PostgresConnectorConfig settings, PostgresConnection shared) {
      super(settings.getJdbcConfig(), CONNECTION_GENERAL);
      this.shared = shared;
    }

    @Override
    public synchronized Connection connection() throws SQLException {
      return shared.connection();
    }

    @Override
    public List<Column> getTableColumnsForDecoder(TableId table, Tables.ColumnNameFilter filter) {
      return List.of();
    }

    @Override
    public List<String> readPrimaryKeyNames(DatabaseMetaData catalog, TableId table) {
      // No column has this name. With an empty list, the decoder warns and looks for an index.
      return new ArrayList<>(List.of(""));
    }
  }
}
