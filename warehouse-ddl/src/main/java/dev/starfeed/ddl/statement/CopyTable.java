package dev.starfeed.ddl.statement;

import static java.util.Objects.requireNonNull;

import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;

/** Moves rows between a plain copy and the mirror for which it stands in. */
public record CopyTable(MirrorInput input) {
  private MirrorTable mirror() {
    return new MirrorTable(input);
  }

  /** Makes a mirror from the plain copy that has stood in for it, or an empty one. */
  public List<Sql> restoreMirror(boolean withRows) {
    Sql fill =
        Sql.of(
            "INSERT INTO ${mirror} (${columns}) SELECT ${columns} FROM ${copy}",
            mirror().own(),
            Sql.names(mirror().copied()),
            input.table());
    return withRows
        ? List.of(mirror().create(mirror().own()), fill, mirror().addKey())
        : List.of(mirror().create(mirror().own()), mirror().addKey());
  }

  /** Gives the statements that grant on the new copy what has been granted on the plain copy. */
  public Sql findGrants() {
    return Sql.of(
        """
        SELECT format('GRANT %s ON %s TO %s%s', privilege_type, ${next}, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                      CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
        FROM pg_class, aclexplode(relacl) WHERE oid = ${copy}::regclass AND grantee <> relowner
        """,
        Sql.literal(mirror().next().text()), Sql.literal(input.table().text()));
  }

  /** Puts the new copy in the place of a plain copy that has only just been created. */
  public List<Sql> becomeCopy() {
    String schema = input.layout().schema();
    return List.of(
        Sql.of("DROP TABLE ${copy}", input.table()),
        Sql.of("ALTER TABLE ${next} SET SCHEMA ${schema}", mirror().next(), Sql.name(schema)),
        Sql.of(
            "ALTER TABLE ${moved} RENAME TO ${name}",
            Sql.name(schema, mirror().nextName()),
            Sql.name(requireNonNull(input.copy()).name())));
  }
}
