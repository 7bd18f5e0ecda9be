# The word2vec-PLUS paper's claims, and the contrasts that decide them. docs/protocol.md gives the rules.
# A test selects rows of the published `contrasts` tables by column; each row is one cell of the claim.
# expect: gain | loss | no gain | no loss.   smallest: the least difference that matters.   cells: how many are planned.
# otherwise: the stand-in, or a list of them, for when what the test names could not be had.
- claim: "1"
  says: The sum beats the target vectors on Google analogies
  smallest: 0.01
  cells: 4
  tests:
    - stage: trial
      corpus: &large [gutenberg-all, wikipedia+wikipedia-2014, news, &joined gutenberg-all+wikipedia+wikipedia-2014+news]
      benchmark: google-raw
      first: sum
      second: target
      expect: gain
- claim: "2"
  says: On SAT questions the sum helps with large, noisy corpora
  stand_in: &sat the exercises of U2 and U4 for the SAT's
  smallest: 0.02
  cells: 2
  tests:
    - {stage: trial, corpus: [news, *joined], benchmark: sat, first: sum, second: target, expect: gain, otherwise: &open {benchmark: sat-like u2+u4}}
- claim: 2b
  says: On SAT questions the sum does not help with smaller, cleaner corpora
  stand_in: *sat
  smallest: 0.02
  cells: 3
  tests:
    - {stage: trial, corpus: [classic, gutenberg-all, wikipedia+wikipedia-2014], benchmark: sat, first: sum, second: target, expect: no gain, otherwise: *open}
- claim: 2c
  says: The corpora joined give the best SAT score
  stand_in: *sat
  smallest: 0.01
  cells: 3
  tests:
    - {stage: combinations, benchmark: sat, first: sum-pc, second: other sum-pc, expect: gain, otherwise: *open}
- claim: "3"
  says: The sum always helps on sentence similarity
  smallest: 0.01
  cells: 10
  tests:
    - {stage: trial, benchmark: [sts2013, stsb-1118], first: sum, second: target, expect: gain}
- claim: "4"
  says: The sum beats the context vectors on SAT questions
  stand_in: *sat
  smallest: 0.01
  cells: 5
  tests:
    - {stage: trial, benchmark: sat, first: sum, second: context, expect: gain, otherwise: *open}
- claim: 4b
  says: The sum beats concatenation on SAT questions, on average over small corpora (Table II)
  stand_in: *sat
  smallest: 0.01  # the paper's own margin is 0.014
  cells: 1
  tests:
    - {stage: table-2, benchmark: sat, first: sum, second: concat, expect: gain, otherwise: *open}
- claim: "5"
  says: Removing the first component helps the sum on Google analogies
  smallest: 0.01
  cells: 4
  tests:
    - {stage: trial, corpus: *large, benchmark: google-raw, first: sum-pc, second: sum, expect: gain}
- claim: 5b
  says: Removing the first component helps the target vectors on Google analogies
  smallest: 0.01
  cells: 4
  tests:
    - {stage: trial, corpus: *large, benchmark: google-raw, first: target-pc, second: target, expect: gain}
- claim: 5c
  says: Removing the first component helps the sum most on small corpora
  smallest: 0.01
  cells: 3
  tests:  # To help most there, it must at least help there.
    - {stage: small-corpora, benchmark: google-raw, first: sum-pc, second: sum, expect: gain}
- claim: "6"
  says: Within-matrix terms are typical, and cross terms topical
  smallest: 0.02
  cells: 12
  tests:
    - {stage: trial-terms, benchmark: bless-kind, first: [target·target, context·context], second: cross, expect: gain}
    - {stage: trial-terms, benchmark: bless-topical, first: [target·target, context·context], second: cross, expect: loss}
- claim: 7a
  says: Window 2 is better than wider windows
  smallest: 0.01
  cells: 6
  tests:
    - {stage: trial-settings, window: [5, 10], benchmark: [google-raw, sts2013, stsb-1118], first: sum, second: other sum, expect: loss}
- claim: 7b
  says: A lower minimum count helps SAT and sentence similarity
  stand_in: *sat
  smallest: 0.01
  cells: 6
  tests:
    - {stage: trial-settings, min_count: 2, benchmark: [sts2013, stsb-1118], first: sum, second: other sum, expect: gain}
    - {stage: trial-settings, min_count: 20, benchmark: [sts2013, stsb-1118], first: sum, second: other sum, expect: loss}
    - {stage: trial-settings, min_count: 2, benchmark: sat, first: sum, second: other sum, expect: gain, otherwise: *open}
    - {stage: trial-settings, min_count: 20, benchmark: sat, first: sum, second: other sum, expect: loss, otherwise: *open}
- claim: 8a
  says: The sum beats fastText on Google analogies
  stand_in: the target vectors of a subword model that read the same text, for the published vectors
  smallest: 0.01
  cells: 3
  tests:
    - stage: trial-baselines
      benchmark: google-raw
      first: sum
      second: fasttext
      expect: gain
      otherwise:  # In these stages the subword model comes first, and `other sum` is the plain sum.
        - {stage: trial-subwords, benchmark: [google-raw, google], first: target, second: other sum, expect: loss}
        - {stage: fasttext, benchmark: google, first: target, second: other sum, expect: loss}
- claim: 8b
  says: The sum nearly matches GloVe on Google analogies
  smallest: 0.05
  cells: 1
  stand_in: GloVe trained on the same text, for the published vectors
  tests:
    - stage: trial-baselines
      benchmark: google-raw
      first: sum
      second: glove
      expect: no loss
      otherwise: {stage: beyond, first: sum of skip-gram, second: sum of GloVe}
