package dev.starfeed.loader.config;

import java.util.List;

/** What a key's value looks like. */
sealed interface Shape {
  record Text() implements Shape {}

  /** A text, or null with a meaning of its own. */
  record TextOrNull() implements Shape {}

  /** A list of column names, or a single one. */
  record Names() implements Shape {}

  /** A whole number within limits. */
  record Whole(long least, long most) implements Shape {}

  /** A mapping from names that the user chooses to single values. */
  record Pairs() implements Shape {}

  /** One of some words, of which the first is the default. */
  record Choice(List<String> words) implements Shape {}

  /** A mapping with known keys. */
  record Section(String noun, List<Key> keys) implements Shape {
    List<String> names() {
      return keys.stream().map(Key::name).toList();
    }
  }

  /** A mapping from names that the user chooses to sections of one kind. */
  record Entries(Section each) implements Shape {}
}
