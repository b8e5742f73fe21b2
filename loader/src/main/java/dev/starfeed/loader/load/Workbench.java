package dev.starfeed.loader.load;

import static java.util.Objects.requireNonNull;

import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.State;
import dev.starfeed.staging.source.Source;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What a load works with.
 *
 * @param copiers opens a further session on the warehouse, for this writer alone
 * @param checkRunning throws if the process is to stop
 */
public record Workbench(
    PipelineFile file,
    Map<String, Source> sources,
    State state,
    Supplier<Session> copiers,
    Observer observer,
    Runnable checkRunning) {

  public Session session() {
    return state.session();
  }

  public Source source(String name) {
    return requireNonNull(sources.get(name));
  }
}
