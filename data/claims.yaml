# The word2vec-PLUS paper's claims, and the contrasts that decide them. docs/protocol.md gives the rules.
# A test selects rows of the published `contrasts` tables by column; each row is one cell of the claim.
# expect: gain | loss | no gain | no loss.   smallest: the least difference that matters.   cells: how many are planned.
# otherwise: the stand-in, for when what the test names could not be had.
# The tiny corpus `classic` counts only for the claims about small corpora: 2b, 4b and 5c.
- claim: "1"
  says: The sum beats the target vectors on Google analogies
  smallest: 0.01
  cells: 4
  tests:
    - {stage: trial, benchmark: google-raw, first: sum, second: target, expect: gain}
- claim: "2"
  says: On SAT questions the sum helps with large, noisy corpora
  stand_in: &sat the exercises of U2 and U4 for the SAT's
  smallest: 0.02
  cells: 2
  tests:
    - stage: sat
      corpus: [news, &joined gutenberg-all+wikipedia+wikipedia-2014+news]
      benchmark: sat
      first: sum
      second: target
      expect: gain
      otherwise: &open {benchmark: u2+u4}
- claim: 2b
  says: On SAT questions the sum does not help with smaller, cleaner corpora
  stand_in: *sat
  smallest: 0.02
  cells: 3
  tests:
    - {stage: sat, corpus: [classic, gutenberg-all, wikipedia+wikipedia-2014], benchmark: sat, first: sum, second: target, expect: no gain, otherwise: *open}
- claim: 2c
  says: The corpora joined give the best SAT score
  stand_in: *sat
  smallest: 0.01
  cells: 3
  tests:
    - {stage: sat, corpus: [gutenberg-all, wikipedia+wikipedia-2014, news], benchmark: sat, first: joined sum-pc, second: sum-pc, expect: gain, otherwise: *open}
- claim: "3"
  says: The sum always helps on sentence similarity
  smallest: 0.01
  cells: 8
  tests:
    - {stage: trial, benchmark: [sts2013, stsb-1118], first: sum, second: target, expect: gain}
- claim: "4"
  says: The sum beats the context vectors on SAT questions
  stand_in: *sat
  smallest: 0.01
  cells: 4
  tests:
    - {stage: sat, corpus: [gutenberg-all, wikipedia+wikipedia-2014, news, *joined], benchmark: sat, first: sum, second: context, expect: gain, otherwise: *open}
- claim: 4b
  says: The sum beats concatenation on SAT questions, on average over small corpora (Table II)
  stand_in: *sat
  smallest: 0.01  # the paper's own margin is 0.014
  cells: 1
  tests:
    - {stage: sat, corpus: mean of the unjoined, benchmark: sat, first: sum, second: concat, expect: gain, otherwise: *open}
- claim: "5"
  says: Removing the first component helps the sum on Google analogies
  smallest: 0.01
  cells: 4
  tests:
    - {stage: trial, benchmark: google-raw, first: sum-pc, second: sum, expect: gain}
- claim: 5b
  says: Removing the first component helps the target vectors on Google analogies
  smallest: 0.01
  cells: 4
  tests:
    - {stage: trial, benchmark: google-raw, first: target-pc, second: target, expect: gain}
- claim: 5c
  says: Removing the first component helps the sum most on small corpora
  smallest: 0.01
  cells: 3
  tests:  # To help most there, it must at least help there.
    - {stage: first-component, corpus: [classic, gutenberg, wikipedia], benchmark: google-raw, first: sum-pc, second: sum, expect: gain}
- claim: "6"
  says: Within-matrix terms are typical, and cross terms topical
  smallest: 0.02
  cells: 12
  tests:
    - {stage: terms, benchmark: bless-kind, first: [target·target, context·context], second: cross, expect: gain}
    - {stage: terms, benchmark: bless-topical, first: [target·target, context·context], second: cross, expect: loss}
- claim: 7a
  says: Window 2 is better than wider windows
  smallest: 0.01
  cells: 6
  tests:
    - {stage: settings, change: [window=5, window=10], benchmark: [google-raw, sts2013, stsb-1118], first: sum, second: &papers the paper's sum, expect: loss}
- claim: 7b
  says: A lower minimum count helps SAT and sentence similarity
  stand_in: *sat
  smallest: 0.01
  cells: 6
  tests:
    - {stage: settings, change: min_count=2, benchmark: [sts2013, stsb-1118], first: sum, second: *papers, expect: gain}
    - {stage: settings, change: min_count=20, benchmark: [sts2013, stsb-1118], first: sum, second: *papers, expect: loss}
    - {stage: settings, change: min_count=2, benchmark: sat, first: sum, second: *papers, expect: gain, otherwise: *open}
    - {stage: settings, change: min_count=20, benchmark: sat, first: sum, second: *papers, expect: loss, otherwise: *open}
- claim: 8a
  says: The sum beats fastText on Google analogies
  stand_in: gensim's FastText with the same text and settings, for the published vectors
  smallest: 0.01
  cells: 2
  tests:
    - stage: rivals
      benchmark: google-raw
      first: sum
      second: published fasttext
      expect: gain
      otherwise: {benchmark: [google-raw, google], second: fastText}
- claim: 8b
  says: The sum nearly matches GloVe on Google analogies
  stand_in: our GloVe with the same text, window and epochs, for the published vectors
  smallest: 0.05
  cells: 2
  tests:
    - stage: rivals
      benchmark: google-raw
      first: sum
      second: published glove
      expect: no loss
      otherwise: {benchmark: [google-raw, google], second: GloVe, window: 10}
