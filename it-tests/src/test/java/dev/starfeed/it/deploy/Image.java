package dev.starfeed.it.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.google.common.base.Splitter;
import dev.starfeed.it.rig.Forked;
import dev.starfeed.it.rig.Needs;
import dev.starfeed.it.rig.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the Dockerfile's last stage holds, in a project's folder: the archive, a link and settings.
 */
final class Image {
  private final Project project;
  private final String dockerfile = Deploy.text("Dockerfile");

  Image(Project project) throws IOException {
    this.project = project;
    Path home = Files.createDirectories(project.folder().resolve("opt/star feed"));
    Deploy.run(
        project,
        "tar",
        "-xzf",
        Needs.archive().toString(),
        "-C",
        home.toString(),
        "--strip-components=1");
    Path bin = Files.createDirectory(project.folder().resolve("bin"));
    Files.createSymbolicLink(bin.resolve("starfeed"), home.resolve("bin/starfeed"));
    project.environment().put("PATH", bin + File.pathSeparator + System.getenv("PATH"));
    project
        .environment()
        .putAll(
            Splitter.on(' ')
                .withKeyValueSeparator(Splitter.on('=').limit(2))
                .split(instruction("ENV")));
  }

  /** The arguments of an instruction such as CMD. */
  List<String> list(String instruction) throws IOException {
    return Deploy.YAML.readValue(instruction(instruction), new TypeReference<>() {});
  }

  /** Starts the entry point in the project's folder. */
  Forked start(String... arguments) throws IOException {
    return start(project.folder(), List.of(), List.of(arguments));
  }

  /** Starts a command, or without one the entry point, as a container runtime would. */
  Forked start(Path folder, List<String> command, List<String> arguments) throws IOException {
    List<String> line =
        new ArrayList<>(List.of("sh", "-c", "cd \"$0\" && exec \"$@\"", folder.toString()));
    line.addAll(command.isEmpty() ? list("ENTRYPOINT") : command);
    line.addAll(arguments);
    return project.fork(line);
  }

  private String instruction(String name) {
    Matcher found = Pattern.compile("(?m)^" + name + " (.*)").matcher(dockerfile);
    assertThat(found.find()).as(name).isTrue();
    return found.group(1);
  }
}
