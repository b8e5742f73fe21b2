package dev.starfeed.loader.warehouse;

import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.staging.change.Remark;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a pipeline remembers, all of it in its own schema. */
public interface State {
  Session session();

  /** The name in the pipeline file. */
  String pipeline();

  default Layout layout() {
    return session().layout();
  }

  /** The name of the pipeline that keeps the schema, once one does. */
  Optional<String> owner();

  default boolean exists() {
    Optional<String> owner = owner();
    if (owner.isPresent() && !owner.get().equals(pipeline())) {
      throw Problem.setup(
              "Schema "
                  + layout().schema()
                  + " is kept by the pipeline "
                  + owner.get()
                  + ", and this one is named "
                  + pipeline(),
              "warehouse",
              "Give this pipeline a schema of its own, or name it "
                  + owner.get()
                  + " if it is the same one")
          .exception();
    }
    return owner.isPresent();
  }

  /** Refuses what a later release has stored. */
  static int requireKnown(int format, int newestKnown, Layout layout) {
    if (format > newestKnown) {
      throw Problem.setup(
              "The warehouse is in format "
                  + format
                  + ", and this Starfeed knows formats up to "
                  + newestKnown,
              "schema " + layout.ownSchema(),
              "Run the release of Starfeed that wrote it, or a later one")
          .exception();
    }
    return format;
  }

  /** Creates or upgrades the state, and returns a number that no other writer has had. */
  long beginWriting();

  long writer();

  /** What only a physical copy of this warehouse has too. It fails for a lost lock. */
  String identity();

  /** Whether this may be such a copy. Changes nothing. */
  default Provenance provenance() {
    return Provenance.IN_PLACE;
  }

  /** Records that the warehouse belongs where it now is. */
  default void settle() {}

  /** Takes an identity of its own, and with it new names for its subscriptions. */
  void renewIdentity();

  /** The name of this warehouse's slot at a source. */
  default String subscription(String source) {
    String words =
        (pipeline() + "_" + source).toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_");
    return "starfeed_"
        + words.substring(0, Math.min(words.length(), 40))
        + "_"
        + Sql.digest(identity() + " " + source);
  }

  Optional<Star> star();

  void store(Star star);

  Map<String, Checkpoint> checkpoints();

  /** When a batch or a load last committed. */
  Optional<Instant> loadedAt();

  /** Moves a checkpoint on. The transaction fails if some other writer has moved it first. */
  void advance(Checkpoint from, Checkpoint to);

  void replace(Collection<Checkpoint> checkpoints);

  /** The mirrors that the log has shown to need a new copy. */
  Set<String> staleMirrors();

  void markStale(String mirror);

  void markFresh(String mirror);

  /** A source's notes whose keys begin with a prefix, in the order of their keys. */
  Map<String, String> notes(String source, String prefix);

  /** Inside the session's transaction, or else at once. */
  void note(String source, List<Remark.Note> notes);

  /** Forgets the notes of all other sources. */
  void keepNotesOf(List<String> sources);

  void drop();

  default RejectList rejects() {
    return new RejectList(session());
  }
}
