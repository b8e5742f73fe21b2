package dev.starfeed.staging.postgres.catalog;

import com.google.common.collect.Maps;
import dev.starfeed.ddl.source.Capture;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What is remembered of a table's catalog rows, to tell later what happened to it. The entries are
 * stored in the warehouse, so their keys must stay as they are.
 */
record Marks(Map<String, String> entries) {
  private static final String FILE = "file ";
  private static final String ATTACHMENT = "attachment ";
  private static final String COLUMN = "column ";
  private static final String LISTING = "listing ";
  private static final String TYPE = "type ";
  private static final String OWN_PUBLICATIONS = "starfeed_";

  static Marks of(Family family, Set<Long> types) {
    Map<String, String> entries = new TreeMap<>();
    for (Relation member : family.members().values()) {
      entries.put(FILE + member.oid(), Long.toString(member.file()));
      entries.put(ATTACHMENT + member.oid(), member.attachment());
      // Other tools' publications come and go, and are no reason to look at the table again.
      Maps.filterKeys(member.publications(), name -> name.startsWith(OWN_PUBLICATIONS))
          .forEach((name, listing) -> entries.put(LISTING + member.oid() + " " + name, listing));
    }
    family
        .root()
        .attributes()
        .forEach(column -> entries.put(COLUMN + column.number(), column.version()));
    types.forEach(type -> entries.put(TYPE + type, ""));
    return new Marks(entries);
  }

  static Marks in(Capture capture) {
    return new Marks(capture.table().marks());
  }

  Stream<Long> members() {
    return oids(FILE);
  }

  /** The members that held rows. */
  Stream<Long> parts() {
    return members().filter(member -> !"0".equals(entries.get(FILE + member)));
  }

  Stream<Long> types() {
    return oids(TYPE);
  }

  boolean knows(long member) {
    return entries.containsKey(FILE + member);
  }

  /** Whether it, or a table above it, had a life of its own before it joined the family. */
  boolean joinedLater(Family family, Relation member) {
    if (knows(member.oid())) {
      return false;
    }
    Relation parent = family.members().get(member.parent());
    return !member.bornAttached() || parent == null || joinedLater(family, parent);
  }

  boolean rewritten(Relation member) {
    // A table's first file has the table's own number.
    String then = entries.getOrDefault(FILE + member.oid(), Long.toString(member.oid()));
    return member.file() != 0 && !then.equals(Long.toString(member.file()));
  }

  boolean reattached(Relation member) {
    return !member.attachment().equals(entries.get(ATTACHMENT + member.oid()));
  }

  boolean altered(Attribute column) {
    return !column.version().equals(entries.get(COLUMN + column.number()));
  }

  boolean listed(Relation member, String publication) {
    return entries.containsKey(LISTING + member.oid() + " " + publication);
  }

  /** Whether the publication listed the table then, and has not done so in the same way since. */
  boolean relisted(Relation member, String publication) {
    String then = entries.get(LISTING + member.oid() + " " + publication);
    return then != null && !then.equals(member.publications().get(publication));
  }

  private Stream<Long> oids(String prefix) {
    return entries.keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .map(key -> Long.valueOf(key.substring(prefix.length())));
  }
}
