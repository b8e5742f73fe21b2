package dev.starfeed.staging.postgres.debezium;

import dev.starfeed.staging.debezium.Engine;
import io.debezium.relational.TableId;
import io.debezium.spi.topic.TopicNamingStrategy;
import java.util.Properties;

/** Names each topic as its table, and reports whenever Debezium describes a table anew. */
public final class TableTopics implements TopicNamingStrategy<TableId> {
  static final String TRANSACTIONS = "transactions";

  private final Reading reading;

  public TableTopics(Properties settings) {
    reading = Engine.attachment(Reading.class, settings.getProperty("name"));
  }

  @Override
  public String recordSchemaPrefix(TableId table) {
    reading.described(table.schema(), table.table());
    return dataChangeTopic(table);
  }

  @Override
  public String dataChangeTopic(TableId table) {
    return table.identifier();
  }

  @Override
  public String transactionTopic() {
    return TRANSACTIONS;
  }

  @Override
  public String schemaChangeTopic() {
    return "schemas";
  }

  @Override
  public String heartbeatTopic() {
    return "heartbeats";
  }

  @Override
  public String sanitizedTopicName(String name) {
    return name;
  }

  @Override
  public void configure(Properties settings) {}
}
