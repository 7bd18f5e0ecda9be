# The JUSTMasters paper's claims, and the contrasts that decide them. The form and the rules are those of claims.yaml,
# and the rows are those of the published `tests` tables. The paper's experiments are all on subtask 2.
# We test a lead only where its own figures show one, so Slovenian, and subtask 1 outside English, decide nothing.
# J1b and J2b are about the paper's own models, so no stand-in decides them.
- claim: J1
  says: It beats the baseline in English
  smallest: 0.01
  cells: 2
  tests:
    - {language: en, first: JUSTMasters, second: baseline, expect: gain}
- claim: J1b
  says: It beats the baseline on subtask 2 in Croatian and Finnish
  smallest: 0.01
  cells: 2
  tests:
    - {language: hr, subtask: subtask 2, first: JUSTMasters, second: baseline, expect: gain}
    - {language: fi, subtask: subtask 2, first: JUSTMasters, second: baseline, expect: gain}
- claim: J2
  says: On subtask 2, the English ensemble with its features beats each of its two models
  smallest: 0.01
  cells: 2
  tests:
    - {language: en, subtask: subtask 2, first: JUSTMasters, second: &parts [first part, second part], expect: gain}
- claim: J2b
  says: On subtask 2, the Finnish ensemble beats each of its two models
  smallest: 0.01
  cells: 2
  tests:
    - {language: fi, subtask: subtask 2, first: JUSTMasters, second: *parts, expect: gain}
- claim: J3
  says: On subtask 2, the features help
  smallest: 0.01  # the paper's own margin is 0.015
  cells: 1
  tests:
    - {language: en, subtask: subtask 2, first: JUSTMasters, second: without features, expect: gain}
- claim: J4
  says: On subtask 2, cleaning the text hurts
  smallest: 0.01
  cells: 4
  tests:
    - language: en
      subtask: subtask 2
      first: JUSTMasters
      second: [without stop words, without punctuation, without digits, without case]
      expect: gain
- claim: J5
  says: On subtask 2, the weights 0.7 and 0.65 beat others
  smallest: 0.01
  cells: 3
  tests:
    - {language: en, subtask: subtask 2, first: JUSTMasters, second: [weights 1:1, weights 2:1, weights 1:2], expect: gain}
