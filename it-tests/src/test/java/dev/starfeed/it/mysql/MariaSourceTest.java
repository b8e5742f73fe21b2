package dev.starfeed.it.mysql;

import dev.starfeed.it.source.SourceContract;

class MariaSourceTest extends SourceContract<MariaFeed> {
  @Override
  protected MariaFeed open() {
    return new MariaFeed(MariaServer.shared());
  }

  @Override
  protected String longText() {
    return "mediumtext";
  }
}
