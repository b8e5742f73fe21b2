package dev.starfeed.staging.kafka;

import com.google.common.collect.Lists;
import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.staging.kafka.wire.Decoder;
import dev.starfeed.staging.kafka.wire.Registry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One topic that is being read. It gains partitions as the topic does. */
final class Track {
  final String topic;
  final List<Inlet> inlets = new ArrayList<>();
  private final Progress.@Nullable Offsets from;
  private String topicId;

  /** Without offsets, it is read from wherever it starts. */
  Track(String topic, Progress.@Nullable Offsets from) {
    this.topic = topic;
    this.from = from;
    topicId = from == null ? "" : from.topicId();
  }

  String topicId() {
    return topicId;
  }

  /** Returns the partitions that are new. */
  List<Inlet> extend(Extents extents, Registry registry, String where, boolean first) {
    Extents.Topic now = extents.of(topic);
    Progress.Offsets read =
        first
            ? from
            : offsets(inlets.stream().map(inlet -> new Inlet.Mark(inlet.fetched, 0)).toList());
    if (read != null) {
      Retention.lost(read, extents, where)
          .ifPresent(lost -> ProblemException.throwIfAny(List.of(lost)));
    }
    topicId = now.id();
    int known = inlets.size();
    Decoder decoder = new Decoder(registry);
    for (int number = known; number < now.ends().size(); number++) {
      Inlet.Mark mark =
          from != null && number < from.next().size()
              ? new Inlet.Mark(from.of(number), from.deleted().get(number))
              : new Inlet.Mark(now.starts().get(number), 0);
      inlets.add(new Inlet(new TopicPartition(topic, number), mark, decoder));
    }
    for (int number = 0; number < now.ends().size(); number++) {
      inlets.get(number).end = now.ends().get(number);
    }
    return inlets.subList(known, inlets.size());
  }

  /** How many offsets have been passed in all of its partitions. */
  long count() {
    long count = 0;
    for (Inlet inlet : inlets) {
      count += inlet.mark.next();
    }
    return count;
  }

  /** Its offsets as they are now. That is asked for at each commit, and seldom spelled out. */
  Supplier<Progress.Offsets> freeze() {
    Inlet.Mark[] marks = new Inlet.Mark[inlets.size()];
    for (int number = 0; number < marks.length; number++) {
      marks[number] = inlets.get(number).mark;
    }
    String id = topicId;
    return () -> offsets(id, List.of(marks));
  }

  private Progress.Offsets offsets(List<Inlet.Mark> marks) {
    return offsets(topicId, marks);
  }

  private Progress.Offsets offsets(String id, List<Inlet.Mark> marks) {
    return new Progress.Offsets(
        topic,
        id,
        Lists.transform(marks, Inlet.Mark::next),
        Lists.transform(marks, Inlet.Mark::deleted));
  }
}
