package dev.starfeed.loader.warehouse;

import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.loader.config.PipelineFile;

/** Where a pipeline's star is kept. */
public interface Warehouse extends AutoCloseable {
  /** Brings a kind of warehouse that has a module of its own. It is found as a service. */
  interface Provider {
    Warehouse open(PipelineFile file);
  }

  /** A new session, which the caller closes. */
  Session open(String timezone);

  Oversight oversight();

  /** What a refusal means to a user. */
  ProblemException explain(WarehouseException refused);

  @Override
  void close();
}
