package dev.starfeed.ddl.model;

import java.util.List;

/**
 * What a target's query reads of one input.
 *
 * @param input the name of a mirror, or {@link Target#inputName} of another target
 * @param columns all that the input offers
 * @param used those that the query reads
 */
public record Read(
    String input, List<Column> columns, List<String> used, List<String> primaryKey) {}
