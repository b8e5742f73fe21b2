package dev.starfeed.staging.kafka;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.ddl.source.SourceTable;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.staging.kafka.event.KeyedEvent;
import dev.starfeed.staging.kafka.event.Shape;
import dev.starfeed.staging.kafka.event.TopicTable;
import dev.starfeed.staging.kafka.event.Unsent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** By which columns changes name their rows. Messages are keyed by id, and the table by email. */
class RowKeysTest {
  private static final TopicTable BY_EMAIL = table(List.of("email"));
  private static final String POSTGRES = "'lsn':";
  private static final String ORACLE = "'scn':";

  private static TopicTable table(List<String> key) {
    return new TopicTable(
        new TableName("events", "events", "item"), "item", "item", key, Map.of(), Unsent.DEFAULT);
  }

  private static KeyedEvent change(String operation, String place, String before, String email) {
    String value =
        "{'op':'%s','source':{%s},'before':%s,'after':{'id':1,'email':'%s'}}"
            .formatted(operation, place, before, email);
    return Messages.of("{'id':1}", value).keyed(Messages.DECODER);
  }

  private static Shape sampled(TopicTable table, Optional<SourceTable> stored, KeyedEvent first) {
    Shape shape = new Shape(table, stored);
    shape.see(first);
    shape.sample(List.of(requireNonNull(first.event())), first.keyColumns());
    return shape;
  }

  @Test
  void theMessagesKeyNamesRowsWhoseOldValuesAreNotSent() {
    Shape shape = sampled(BY_EMAIL, Optional.empty(), change("c", POSTGRES + 1, "null", "a"));
    assertThat(shape.see(change("u", POSTGRES + 2, "null", "b"))).isFalse();
    assertThat(shape.see(change("c", POSTGRES + 1, "null", "a"))).isFalse();
    assertThat(shape.describe().identity()).containsExactly("id");
    assertThat(shape.describe().primaryKey()).containsExactly("email");
  }

  @Test
  void theFilesKeyStaysUntilAnUpdateLacksItsOldRow() {
    Shape shape = sampled(BY_EMAIL, Optional.empty(), change("c", ORACLE + 1, "null", "a"));
    assertThat(shape.see(change("u", ORACLE + 2, "{'id':1,'email':'a'}", "b"))).isFalse();
    assertThat(shape.describe().identity()).containsExactly("email");
    assertThat(shape.see(change("u", ORACLE + 3, "null", "c"))).isTrue();
    assertThat(shape.describe().identity()).containsExactly("id");
  }

  @Test
  void aMessageKeyThatRowsShareNeverNamesThem() {
    Shape shape = sampled(BY_EMAIL, Optional.empty(), change("c", POSTGRES + 1, "null", "a"));
    shape.see(change("c", POSTGRES + 2, "null", "a"));
    assertThat(shape.see(change("c", POSTGRES + 3, "null", "b"))).isTrue();
    Shape later =
        sampled(BY_EMAIL, Optional.of(shape.describe()), change("u", POSTGRES + 4, "null", "b"));
    assertThat(later.describe().identity()).containsExactly("email");
  }

  @Test
  void aDocumentThatWasStoredUnderItsOwnIdMovesToMongoDbs() {
    TopicTable table = table(List.of());
    KeyedEvent document = Messages.of("{'id':'x'}", "{'_id':'x','id':'y'}").keyed(Messages.DECODER);
    Shape stored = new Shape(table, Optional.empty());
    stored.sample(List.of(requireNonNull(document.event())), List.of("id"));
    assertThat(sampled(table, Optional.of(stored.describe()), document).describe().identity())
        .containsExactly("_id");
  }
}
