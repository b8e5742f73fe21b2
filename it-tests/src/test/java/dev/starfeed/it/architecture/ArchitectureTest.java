package dev.starfeed.it.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.starfeed");

  @Test
  void modulesDependOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("loader")
        .definedBy("dev.starfeed.loader..")
        .layer("staging")
        .definedBy("dev.starfeed.staging..")
        .layer("warehouse-ddl")
        .definedBy("dev.starfeed.ddl..")
        .whereLayer("loader")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("staging")
        .mayOnlyBeAccessedByLayers("loader")
        .ensureAllClassesAreContainedInArchitecture()
        .check(PRODUCT);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.starfeed.(*).(*)..").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void generatingSqlDoesNoInputOrOutput() {
    noClasses()
        .that()
        .resideInAPackage("dev.starfeed.ddl..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.sql..",
            "javax.sql..",
            "java.net..",
            "java.nio.file..",
            "java.nio.channels..",
            "org.slf4j..")
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.io\\.(File.*|RandomAccessFile|PrintStream|Console)|java\\.lang\\.Process.*")
        .check(PRODUCT);
  }

  @Test
  void onlyStagingKnowsDebezium() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.starfeed.staging..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.debezium..", "org.apache.kafka..")
        .check(PRODUCT);
  }
}
