package dev.starfeed.it.mysql;

import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** The retail workload on MariaDB. {@code CALL retail_churn(n)} adds n transactions. */
public final class MariaRetail {
  private MariaRetail() {}

  /** A new database with the shop's starting rows at some scale. */
  public static MariaDatabase seeded(MariaServer server, String scale) throws IOException {
    MariaDatabase shop = server.createDatabase("shop");
    shop.run(
        Resources.toString(Resources.getResource("mysql/retail.sql"), StandardCharsets.UTF_8)
            + "CALL retail_seed("
            + scale
            + ")");
    return shop;
  }

  /** A pipeline file for the shop on PostgreSQL, such as retail.yaml, made to read this one. */
  public static String pipeline(String forPostgres) {
    return forPostgres
        .replace("type: postgres", "type: mysql")
        .replaceAll("(?m)^ +reader:.*\n", "");
  }
}
