package dev.starfeed.it.rig;

import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** The retail workload, which is also the demo's shop. */
public final class Retail {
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
