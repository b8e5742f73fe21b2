package dev.starfeed.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import dev.starfeed.it.rig.Broker;
import dev.starfeed.it.rig.LocalBroker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Messages that cannot be read, and types that cannot be told. */
class UnreadableTest extends Loading {
  @Test
  void eachBadMessageIsListedWholeAndTheRestLoads() throws IOException {
    Topic topic = new Topic(1).change("c", 1, 1, "a");
    project.pipeline(
        topic.source(
                "", ", columns: {ref: uuid, doc: jsonb, small: smallint, ratio: real, day: date}")
            + COPY);
    load();
    List<String> bad =
        new ArrayList<>(
            List.of(
                "not JSON",
                "",
                "[1]",
                "{'id':1,'name':'no envelope'}",
                "{'op':'x','after':{}}",
                "{'op':'c','after':5}",
                "{'schema':7,'payload':{}}",
                "[".repeat(3000)));
    Stream.of(
            "'name':'no key'",
            "'id':'one'",
            "'id':1,'name':'a\\u0000'",
            "'id':1,'name':'\\ud800'",
            "'id':1,'ref':'1234'",
            "'id':1,'doc':'{'",
            "'id':1,'doc':{'n':1e999999}",
            "'id':1,'small':40000",
            "'id':1,'ratio':1e50",
            "'id':1,'day':'2023-02-30'",
            "'id':1,'sf$version':'z'")
        .forEach(row -> bad.add(Topic.event("u", 2, "{" + row + "}")));
    bad.add(Topic.event("d", 2, null));
    bad.forEach(message -> topic.send(0, null, message));
    topic.change("c", 3, 2, "b");
    project.run("run", "--once").exits(3);
    assertThat(project.warehouse().run("SELECT id, name FROM item ORDER BY id"))
        .containsExactly("1|a", "2|b");

    for (String command : List.of("verify", "reload")) {
      project.run(command).exits(command.equals("reload") ? 3 : 0);
    }
    JsonNode listed =
        new ObjectMapper().readTree(project.run("rejects", "--json").succeeds().out());
    assertThat(listed.findValuesAsText("content"))
        .containsExactlyInAnyOrderElementsOf(Lists.transform(bad, text -> text.replace('\'', '"')));
    assertThat(project.run("rejects").out())
        .contains(
            topic.name,
            "\"partition\": \"0\"",
            "\"offset\": \"1\"",
            "not JSON",
            "in column small, an integer too large");
    assertThat(project.run("rejects", "--discard").succeeds().printed())
        .contains("Discarded 20 rejects", "Nothing is held back");
    project.run("run", "--once").succeeds();
  }

  @Test
  void aRetryLoadsWhatCanNowBeReadAndOverwritesNothingNewer() {
    Topic topic = new Topic(1).send(0, "{'id':1}", "{'id':1,'price':1.25}");
    project.pipeline(topic.source("", ", columns: {price: 'numeric(10,2)'}") + COPY);
    load();
    topic
        .send(0, "{'id':1}", "{'id':1,'price':'1234'}")
        .send(0, "{'id':2}", "{'id':2,'price':'5678'}")
        .send(0, "{'id':2}", "{'id':2,'price':9}");
    project.run("run", "--once").exits(3);
    assertThat(project.run("rejects", "--retry").exits(3).out())
        .contains("write base64 or string after the type");

    topic.expire(0, 4);
    project.pipeline(topic.source("", ", columns: {price: 'numeric(10,2) string'}") + COPY);
    project.run("rejects", "--retry").succeeds();
    assertThat(rows()).containsExactly("1|1234.00", "2|9.00");
  }

  @Test
  void ambiguousColumnsAreAskedForByNameButOnlyIfTheyAreRead() {
    Topic topic =
        new Topic(1)
            .send(
                0,
                "{'id':1}",
                Topic.event(
                    "c",
                    1,
                    "{'id':1,'name':'Oslo','price':'EtaH','due_date':18460,'seen':1595008822123,'note':null}"));
    project.pipeline(topic.source() + COPY);
    for (String[] command : List.of(new String[] {"check"}, new String[] {"run", "--once"})) {
      assertThat(project.run(command).exits(2).printed())
          .contains(
              "price may be a decimal",
              "due_date may be a date",
              "seen may be a date",
              "note has only been NULL",
              "'columns'")
          .doesNotContain("name may");
    }
    project.pipeline(
        topic.source() + "tables:\n  item: {select: 'SELECT id, name FROM item', key: [id]}\n");
    assertThat(load()).containsExactly("1|Oslo");
    String columns =
        ", columns: {price: 'numeric(8,4)', due_date: date, seen: timestamp %s, note: text}";
    project.pipeline(topic.source("", columns.formatted("micros")) + COPY);
    assertThat(load())
        .containsExactly("1|Oslo|123.4567|2020-07-17|1970-01-19 11:03:28.822123|NULL");
    project.pipeline(topic.source("", columns.formatted("millis")) + COPY);
    assertThat(load()).containsExactly("1|Oslo|123.4567|2020-07-17|2020-07-17 18:00:22.123|NULL");
  }

  @Test
  void mistakesInTheSetUpAreNamed() {
    Topic topic = new Topic(1);
    project.pipeline(topic.source() + COPY);
    assertThat(project.run("run", "--once").exits(2).err()).contains(topic.name + " has no row");
    topic.sendBytes(0, null, new byte[] {0, 0, 0, 0, 1, 2});
    assertThat(project.run("run", "--once").exits(2).err())
        .contains("Avro, and the source has no 'registry'");
    topic.send(0, null, Topic.event("c", 1, "{'id':1}"));
    assertThat(project.run("run", "--once").exits(2).err())
        .contains("have no key", "Give the table a 'key'");
    project.pipeline(
        topic.source(
                ", properties: {isolation.level: read_uncommitted}",
                ", columns: {id: number, at: timestamp(3)}")
            + COPY);
    assertThat(project.run("check").exits(2).printed())
        .contains("'isolation.level' cannot be changed", "the type 'number'", "timestamp micros");
    project.pipeline(
        topic
                .source(", properties: {default.api.timeout.ms: 500, request.timeout.ms: 500}", "")
                .replace(Broker.shared().servers(), "127.0.0.1:" + LocalBroker.freePort())
            + COPY);
    assertThat(project.run("run", "--once").exits(1).err())
        .contains("Cannot reach Kafka at 127.0.0.1");
  }

  @Test
  void integersThatMayBeDatesAreAskedForAndAMisspeltDeclarationIsNamed() {
    String row = "{'id':19800,'born':3210,'delivery':19800,'deleted':1,'cents':4999}";
    Topic topic = new Topic(1).send(0, "{'id':19800}", Topic.event("c", 1, row));
    project.pipeline(topic.source("", ", columns: {delivry: date}") + COPY);
    assertThat(project.run("run", "--once").exits(2).err())
        .contains("born may be a date", "delivery may be a date", "Did you mean delivery?")
        .doesNotContain("id may", "deleted may", "cents may");
  }

  @Test
  void aMessageWithASchemaIsListedWithoutItsNeighbours() {
    String form =
        "{'schema':{'type':'struct','fields':[{'field':'id','type':'int32'}]},'payload':{'id':%s}}";
    Topic topic = new Topic(1);
    Stream.of("1", "2", "'three'", "4").forEach(id -> topic.send(0, null, form.formatted(id)));
    project.pipeline(topic.source("", ", key: id") + COPY);
    project.run("run", "--once").exits(3);
    assertThat(rows()).containsExactly("1", "2", "4");
    assertThat(
            project
                .warehouse()
                .value("SELECT convert_from(content, 'UTF8') FROM dw_starfeed.rejects"))
        .isEqualTo(form.formatted("'three'").replace('\'', '"'));
  }
}
