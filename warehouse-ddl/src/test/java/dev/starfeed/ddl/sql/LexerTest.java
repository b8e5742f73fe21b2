package dev.starfeed.ddl.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LexerTest {
  @Test
  void commentsGoAndQuotesHideWhatIsInThem() {
    assertThat(Lexer.read("a/* ' /* ) */ */->>$q$ ' $$ $q$ -- \"\n E'\\')' '\\' (b, c)::\"--\""))
        .extracting(Token::text)
        .containsExactly("a", "->>", "$q$ ' $$ $q$", "E'\\')'", "'\\'", "(", "::", "\"--\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'a", "\"a", "/* /* */", "(a", "a)", "(a]"})
  void refusesWhatIsNotClosed(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Lexer.read(text));
  }
}
