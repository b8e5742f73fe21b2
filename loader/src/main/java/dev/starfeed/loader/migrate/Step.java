package dev.starfeed.loader.migrate;

import dev.starfeed.ddl.sql.Sql;
import java.util.List;

/** One change to the warehouse, in words and in SQL. */
public record Step(String table, String what, List<Sql> statements) {}
