package dev.starfeed.it.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Await;
import dev.starfeed.it.rig.Needs;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The status page in headless Chromium. */
class PageTest {
  private static final String HOSTILE_TARGET = "<img src=x onerror=alert(1)>";
  private static final String HOSTILE_SOURCE = "</text><script>alert(2)</script>";
  private static final String HOSTILE_KEY = "<b id=bold>key</b>";

  @TempDir Path profile;
  private ChromeDriver browser;

  @Test
  void showsHostileNamesAsTextAndReloadsOnlyWithTokenAndConfirmation() {
    browser = chromium();
    try (Project project = Shop.in(new Project())) {
      project
          .source()
          .run(
              "CREATE TABLE \"%s\" (id int PRIMARY KEY); INSERT INTO orders VALUES ('%s', 1, 5, 0)"
                  .formatted(HOSTILE_SOURCE, HOSTILE_KEY));
      project.pipeline(
          Shop.STAR
              + "tables:\n  '%s': {from: '\"%s\"'}\n".formatted(HOSTILE_TARGET, HOSTILE_SOURCE));
      Running daemon = project.start("run");
      Client client = Shop.following(daemon);
      assertThat(client.get("").headers().firstValue("Content-Security-Policy").orElseThrow())
          .contains("default-src 'none'")
          .doesNotContain("unsafe");

      browser.get(client.base());
      awaitText("#state", "following");
      awaitText("#tables", HOSTILE_TARGET);
      awaitText("#flow", HOSTILE_SOURCE);
      awaitText("#rejects", "fact_orders");
      assertThat(text("body")).doesNotContain(HOSTILE_KEY);
      assertThat(browser.findElements(By.cssSelector("#flow .edge.reference"))).hasSize(1);
      Await.until(
          () -> assertThat(browser.findElements(By.cssSelector(".chart .line"))).hasSize(2));

      click("#unlock");
      type("#unlock-dialog input", Shop.TOKEN + "\n");
      awaitText("#rejects", HOSTILE_KEY);
      assertThat(browser.findElements(By.cssSelector("main img, main script, #bold"))).isEmpty();
      assertThat(browser.manage().logs().get(LogType.BROWSER).getAll())
          .extracting(LogEntry::getMessage)
          .isEmpty();

      click("#reload");
      click("#reload-dialog option[value^='<img']");
      type("#reload-dialog [name=token]", Shop.TOKEN + "\n");
      type("#reload-dialog [name=token]", "wrong");
      click("#reload-dialog [name=sure]");
      click("#reload-dialog .primary");
      awaitText("#reload-dialog .refusal", "The token is missing or wrong");
      assertThat(project.warehouse().run("SELECT id FROM dw_starfeed.jobs")).isEmpty();
      type("#reload-dialog [name=token]", Shop.TOKEN + "\n");
      awaitText("#jobs", "reload " + HOSTILE_TARGET);
      awaitText("#jobs", "done");

      daemon.stop().succeeds();
      awaitText("#problems", "The daemon does not answer");
    } finally {
      browser.quit();
    }
  }

  private ChromeDriver chromium() {
    File driver = new File(Needs.program("chromedriver"));
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Needs.program("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--window-size=1280,1400",
                "--user-data-dir=" + profile);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    return new ChromeDriver(
        new ChromeDriverService.Builder().usingDriverExecutable(driver).build(), options);
  }

  private String text(String selector) {
    return browser.findElement(By.cssSelector(selector)).getDomProperty("textContent");
  }

  private void awaitText(String selector, String wanted) {
    Await.until(() -> assertThat(text(selector)).contains(wanted));
  }

  private void click(String selector) {
    browser.findElement(By.cssSelector(selector)).click();
  }

  private void type(String selector, String keys) {
    browser.findElement(By.cssSelector(selector)).clear();
    browser.findElement(By.cssSelector(selector)).sendKeys(keys);
  }
}
