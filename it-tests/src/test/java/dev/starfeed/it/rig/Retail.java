package dev.starfeed.it.rig;

import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The retail workload, which is also the demo's shop. */
public final class Retail {
  /**
   * Queries for the whole star, with the members' own keys and versions in place of surrogate keys.
   */
  public static final List<String> STAR =
      List.of(
          "SELECT to_jsonb(c) - 'customer_key' FROM dim_customer c WHERE NOT is_inferred",
          "SELECT to_jsonb(p) - 'product_key' FROM dim_product p WHERE NOT is_inferred",
          """
          SELECT to_jsonb(f) - 'customer_key' - 'product_key', c.customer_id, c.valid_from, to_jsonb(p) - 'product_key'
          FROM fact_sales f JOIN dim_customer c USING (customer_key) JOIN dim_product p USING (product_key)
          """);

  private Retail() {}

  /** A project with the retail star, whose source has its starting rows at some scale. */
  public static Project seeded(Server server, String scale) throws IOException {
    Project project = new Project(server, server);
    project
        .source()
        .run(resource("retail.sql") + "\nCALL retail_seed(" + scale + "); VACUUM ANALYZE");
    project.write("starfeed.yaml", resource("retail.yaml"));
    return project;
  }

  private static String resource(String name) throws IOException {
    return Resources.toString(
        Resources.getResource("dev/starfeed/loader/demo/" + name), StandardCharsets.UTF_8);
  }
}
