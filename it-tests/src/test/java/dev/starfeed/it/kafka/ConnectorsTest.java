package dev.starfeed.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.daemon.Client;
import dev.starfeed.it.rig.Await;
import dev.starfeed.it.rig.Broker;
import dev.starfeed.it.rig.Running;
import org.junit.jupiter.api.Test;

/** Events as Debezium's other connectors and settings write them. */
class ConnectorsTest extends Loading {
  @Test
  void mysqlMovesToAnotherReplicaAndOldEventsAreCounted() {
    Topic topic = new Topic(1);
    binlog(topic, "c", 1, 900);
    binlog(topic, "u", 2, 900);
    project.pipeline(topic.source() + WITH_HISTORY);
    load();
    binlog(topic, "u", 3, 12);
    assertThat(load()).containsExactly("1|v3");
    project.run("reload").succeeds();

    Running daemon = project.start("run");
    Client client = new Client(daemon);
    client.await("/state", "following");
    binlog(topic, "u", 2, 5000);
    binlog(topic, "t", 4, 5000);
    binlog(topic, "u", 3, 5000);
    binlog(topic, "c", 5, 5000);
    Await.until(
        () -> {
          assertThat(rows()).containsExactly("1|v5");
          assertThat(client.get("metrics").body())
              .containsPattern("starfeed_changes_outdated_total\\{.*item.*} 2.0");
        });
    daemon.stop().succeeds();
    assertThat(history())
        .containsExactly("1|v1|f|0", "1|v2|f|2", "1|v3|f|3", "1|v3|t|4", "1|v5|f|5");
    project.run("verify").succeeds();
  }

  private static void binlog(Topic topic, String operation, int gtid, int file) {
    String place =
        "'server_id':1,'gtid':'1e11fa47-71ca-11e1-9e33-c80aa9429562:%d','file':'bin.%06d','pos':%1$d"
            .formatted(gtid, file);
    topic.send(
        0,
        "{'id':1}",
        Topic.event(operation, gtid, "{'id':1,'name':'v" + gtid + "'}")
            .replace("'lsn':" + gtid, place));
  }

  @Test
  void anOracleTransactionIsWholeWhateverTimeItsEndHas() {
    String prefix = Broker.newPrefix();
    Topic topic = new Topic(prefix + ".APP.ITEM", 2);
    Topic ends = new Topic(prefix + ".transaction", 1);
    project.pipeline(topic.source(", transactions: " + ends.name, "") + WITH_HISTORY);
    oracle(topic, 0, 20, 1);
    oracleEnd(ends, 20, 7200, 1);
    oracle(topic, 0, 30, 1);
    assertThat(load()).containsExactly("1|v20");

    oracle(topic, 0, 40, 1);
    oracleEnd(ends, 30, 5, 2);
    oracleEnd(ends, 40, 1, 1);
    assertThat(load()).containsExactly("1|v20");

    oracle(topic, 1, 30, 2);
    oracle(topic, 0, 30, 1);
    oracleEnd(ends, 30, 5, 2);
    oracle(topic, 0, 50, 1);
    oracleEnd(ends, 50, 2, 1);
    assertThat(load()).containsExactly("1|v50", "2|v30");
    assertThat(history())
        .containsExactly("1|v20|f|0", "1|v30|f|30", "1|v40|f|40", "1|v50|f|50", "2|v30|f|0");
  }

  @Test
  void aRenamedTopicIsAwaitedByTheTableOfItsEarlierEvents() {
    String prefix = Broker.newPrefix();
    Topic topic = new Topic(prefix + ".routed", 1);
    Topic ends = new Topic(prefix + ".transaction", 1);
    project.pipeline(topic.source(", transactions: " + ends.name, "") + COPY);
    oracle(topic, 0, 20, 1);
    oracleEnd(ends, 20, 0, 1);
    load();
    oracleEnd(ends, 30, 0, 1);
    load();
    oracle(topic, 0, 30, 1);
    assertThat(load()).containsExactly("1|v30");
  }

  private static void oracle(Topic topic, int partition, int commit, int id) {
    topic.send(
        partition,
        "{'id':" + id + "}",
        """
        {'op':'u','after':{'id':%d,'name':'v%d'},'transaction':{'id':'%2$016x','data_collection_order':%1$d},
         'source':{'db':'ORCL','schema':'APP','table':'ITEM','scn':'%d','commit_scn':'%d','ts_ms':%d,'commit_ts_ms':%d}}
        """
            .formatted(id, commit, 100 - commit, 100 + commit, millis(0), millis(commit)));
  }

  private static void oracleEnd(Topic ends, int commit, int began, int events) {
    ends.send(
        0,
        null,
        "{'status':'END','id':'%016x','ts_ms':%d,'data_collections':[{'data_collection':'ORCL.APP.ITEM','event_count':%d}]}"
            .formatted(commit, millis(began), events));
  }

  private static long millis(int second) {
    return Topic.START.plusSeconds(second).toEpochMilli();
  }

  @Test
  void aKeyOtherThanTheMessagesLeavesNoStaleRow() {
    Topic topic = new Topic(1).change("c", 1, 1, "a").change("c", 2, 2, "b");
    project.pipeline(topic.source("", ", key: name") + COPY);
    load();
    topic.change("d", 3, 1, "").change("u", 4, 2, "c").change("c", 5, 3, "b");
    assertThat(load()).containsExactly("2|c", "3|b");
    project.run("verify").succeeds();
  }

  @Test
  void rowsMayShareTheirMessagesKey() {
    Topic topic = new Topic(1).change("c", 1, 1, "a");
    project.pipeline(topic.source("", ", key: name") + COPY);
    load();
    topic.change("c", 2, 1, "b").change("u", 3, 1, "a");
    assertThat(load()).containsExactlyInAnyOrder("1|a", "1|b");
  }

  @Test
  void aFlattenedDocumentIsDeletedByItsMongoDbId() {
    Topic topic =
        new Topic(1)
            .send(0, "{'id':'x'}", "{'_id':'x','id':'SKU-1','__deleted':false}")
            .send(0, "{'id':'y'}", "{'_id':'y','id':'SKU-1','__deleted':false}")
            .send(0, "{'id':'z'}", "{'_id':'z','id':'SKU-2','__deleted':false}")
            .send(0, "{'id':'x'}", "{'__deleted':true}")
            .send(0, "{'id':'z'}", null);
    project.pipeline(topic.source() + COPY);
    assertThat(load()).containsExactly("y|SKU-1");
    assertThat(project.run("check").succeeds().printed()).contains("drops truncates", topic.name);
  }

  @Test
  void theConnectorsOwnPlaceholderKeepsTheValue() {
    Topic topic = new Topic(1).change("c", 1, 1, "long").change("u", 2, 1, "n/a");
    project.pipeline(topic.source(", unavailable_value_placeholder: 'hex:6'", "") + COPY);
    assertThat(project.run("check").exits(2).printed()).contains("hex digits");
    project.pipeline(topic.source(", unavailable_value_placeholder: n/a", "") + COPY);
    assertThat(load()).containsExactly("1|long");
  }
}
