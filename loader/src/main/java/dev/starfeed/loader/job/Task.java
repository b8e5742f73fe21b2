package dev.starfeed.loader.job;

import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.collect.Iterables;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.engine.Pipeline;
import dev.starfeed.loader.load.Request;
import java.util.List;
import java.util.Locale;

/**
 * Work that only the writer can do.
 *
 * @param tables the targets to reload; empty for all
 */
public record Task(Kind kind, List<String> tables, boolean discardHistory) {
  public static final Task CATCH_UP = new Task(Kind.CATCH_UP, List.of(), false);

  public enum Kind {
    RELOAD,
    VERIFY,
    REPAIR,
    /** What {@code run --once} does. */
    CATCH_UP;

    @JsonValue
    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Refuses a name that is no target of the file. */
  public static Task reload(PipelineFile file, List<String> tables, boolean discardHistory) {
    Request.of(file, tables, discardHistory);
    return new Task(Kind.RELOAD, List.copyOf(tables), discardHistory);
  }

  public static Task verify(boolean repair) {
    return new Task(repair ? Kind.REPAIR : Kind.VERIFY, List.of(), false);
  }

  public Result runOn(Pipeline pipeline) {
    return switch (kind) {
      case RELOAD -> Result.loaded(pipeline.reload(tables, discardHistory));
      case CATCH_UP -> Result.loaded(pipeline.runOnce());
      case VERIFY, REPAIR -> Result.verified(pipeline.verify(kind == Kind.REPAIR));
    };
  }

  /** As it would be typed after {@code starfeed}. */
  public String command() {
    return switch (kind) {
      case RELOAD ->
          String.join(" ", Iterables.concat(List.of("reload"), tables))
              + (discardHistory ? " --discard-history" : "");
      case VERIFY -> "verify";
      case REPAIR -> "verify --repair";
      case CATCH_UP -> "run --once";
    };
  }
}
