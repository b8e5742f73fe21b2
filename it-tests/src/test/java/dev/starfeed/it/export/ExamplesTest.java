package dev.starfeed.it.export;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.starfeed.it.rig.Project;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs the commands on the page of examples, and compares what they print with what it shows. */
class ExamplesTest {
  private static final Path EXAMPLES = Project.ROOT.resolve("docs/examples");
  private static final Pattern COMMAND = Pattern.compile("(?ms)^\\$ (.*?)\n(.*?)(?=^\\$ |^```)");
  private static final Pattern WORD = Pattern.compile("\"[^\"]*\"|\\S+");

  @AutoClose private final Project project = new Project();

  @Test
  void sales() throws Exception {
    follow("sales");
  }

  @Test
  void metals() throws Exception {
    follow("metals");
    assertThat(file("out/closing.parquet")).isNotEmptyFile();
  }

  @Test
  void stocks() throws Exception {
    follow("stocks");
  }

  @Test
  void weather() throws Exception {
    HttpServer api =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    api.createContext(
        "/",
        call -> {
          try (call) {
            call.sendResponseHeaders(200, 0);
            Files.copy(file("api" + call.getRequestURI().getPath()), call.getResponseBody());
          }
        });
    api.start();
    try {
      project.environment().put("WEATHER_URL", "http://127.0.0.1:" + api.getAddress().getPort());
      follow("weather");
    } finally {
      api.stop(0);
    }
  }

  private void follow(String example) throws IOException, SQLException {
    Path folder = EXAMPLES.resolve(example);
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = folder.relativize(file).toString();
        if (!name.matches("(out|\\.starfeed)/.*")) {
          project.write(name, Files.readString(file));
        }
      }
    }
    String page = Files.readString(EXAMPLES.resolve("README.md"));
    String section = page.substring(page.indexOf("## [" + example)).split("\n## ", 2)[0];
    List<MatchResult> commands = COMMAND.matcher(section).results().toList();
    assertThat(commands).hasSizeGreaterThan(1);
    for (MatchResult command : commands) {
      List<String> words =
          WORD.matcher(command.group(1))
              .results()
              .map(word -> word.group().replace("\"", ""))
              .toList();
      assertThat(run(words)).as(command.group(1)).isEqualTo(command.group(2));
    }
  }

  private String run(List<String> words) throws IOException, SQLException {
    List<String> rest = words.subList(1, words.size());
    switch (words.get(0)) {
      case "starfeed" -> {
        return project.run(rest.toArray(String[]::new)).succeeds().out();
      }
      case "cat" -> {
        return Files.readString(file(rest.get(0)));
      }
      case "sqlite3" -> {
        try (Connection database =
            DriverManager.getConnection("jdbc:sqlite:" + file(rest.get(0)))) {
          return String.join("\n", Results.of(database, rest.get(1))) + "\n";
        }
      }
      case "cp" ->
          Files.copy(file(rest.get(0)), file(rest.get(1)).resolve(file(rest.get(0)).getFileName()));
      case "rm" -> Files.delete(file(rest.get(0)));
      default -> {
        String[] variable = words.get(0).split("=", 2);
        project.environment().put(variable[0], variable[1]);
        return run(rest);
      }
    }
    return "";
  }

  private Path file(String name) {
    return project.folder().resolve(name);
  }
}
