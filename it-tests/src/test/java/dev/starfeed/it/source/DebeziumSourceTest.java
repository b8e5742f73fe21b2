package dev.starfeed.it.source;

import dev.starfeed.staging.postgres.PostgresSource;

class DebeziumSourceTest extends PostgresContract {
  @Override
  PostgresSource.Reader reader() {
    return PostgresSource.Reader.DEBEZIUM;
  }
}
