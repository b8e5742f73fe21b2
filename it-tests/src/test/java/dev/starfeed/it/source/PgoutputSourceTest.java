package dev.starfeed.it.source;

import dev.starfeed.staging.postgres.PostgresSource;

class PgoutputSourceTest extends SourceContract {
  @Override
  PostgresSource.Reader reader() {
    return PostgresSource.Reader.PGOUTPUT;
  }
}
