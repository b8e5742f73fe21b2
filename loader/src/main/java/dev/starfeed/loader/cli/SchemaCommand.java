package dev.starfeed.loader.cli;

import dev.starfeed.loader.config.JsonSchema;
import dev.starfeed.loader.print.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "schema",
    description = "Print the pipeline file's JSON Schema, for editors.",
    footerHeading = Starfeed.EXAMPLES,
    footer = "  starfeed schema > starfeed.schema.json")
final class SchemaCommand implements Runnable {
  @ParentCommand private Starfeed starfeed;

  @Override
  public void run() {
    Json.print(JsonSchema.ofPipelineFile(), starfeed.shell().out());
  }
}
