# The word2vec-PLUS paper's claims, and the contrasts that decide them. docs/protocol.md gives the rules.
# A test selects rows of the published `contrasts` tables by column; each row is one cell of the claim.
# expect: gain | loss | no gain | no loss.   smallest: the least difference that matters.
- claim: "1"
  says: The sum beats the target vectors on Google analogies
  smallest: 0.01
  tests:
    - {stage: replicate, benchmark: google, first: sum, second: target, expect: gain}
- claim: "2"
  says: On SAT questions the sum helps with large corpora, and not with small ones
  stand_in: U2 and U4 for SAT; 87M clean tokens for 9.6B noisy ones
  smallest: 0.02
  tests:
    - {stage: replicate, corpus: wikipedia+gutenberg, benchmark: u2+u4, first: sum, second: target, expect: gain}
    - {stage: replicate, corpus: classic, benchmark: u2+u4, first: sum, second: target, expect: no gain}
- claim: "3"
  says: The sum always helps on sentence similarity
  stand_in: the first 1,118 STS Benchmark test pairs for the paper's "SemEval 2013"
  smallest: 0.01
  tests:
    - {stage: replicate, benchmark: stsb-1118, first: sum, second: target, expect: gain}
- claim: "4"
  says: The sum beats concatenation and the context vectors
  stand_in: U2 and U4 for SAT
  smallest: 0.01  # the paper's own margin is 0.014
  tests:
    - {stage: replicate, benchmark: u2+u4, first: sum, second: [concat, context], expect: gain}
- claim: "5"
  says: Removing the first component helps on Google analogies
  smallest: 0.01
  tests:
    - {stage: replicate, benchmark: google, first: sum-pc, second: sum, expect: gain}
- claim: "6"
  says: Within-matrix terms are typical, and cross terms topical
  smallest: 0.02
  tests:
    - {stage: terms, benchmark: wordsim353-sim, first: [target·target, context·context], second: cross, expect: gain}
    - {stage: terms, benchmark: wordsim353-rel, first: [target·target, context·context], second: cross, expect: loss}
- claim: 7a
  says: Window 2 is best
  smallest: 0.01
  tests:
    - {stage: windows, window: [1, 5, 10], benchmark: [google, stsb-1118], first: sum, second: other sum, expect: loss}
- claim: 7b
  says: A lower minimum count helps SAT and sentence similarity
  stand_in: U2 and U4 for SAT
  smallest: 0.01
  tests:
    - {stage: counts, min_count: 2, benchmark: [u2+u4, stsb-1118], first: sum, second: other sum, expect: gain}
    - {stage: counts, min_count: 20, benchmark: [u2+u4, stsb-1118], first: sum, second: other sum, expect: loss}
- claim: 8a
  says: The sum beats fastText on Google analogies
  stand_in: fastText trained on the same 17M tokens for the published vectors
  smallest: 0.01
  tests:
    - {stage: fasttext, benchmark: google, first: target, second: other sum, expect: loss}
- claim: 8b
  says: The sum nearly matches GloVe on Google analogies
  smallest: 0.05
  tests:
    - {stage: baselines, benchmark: google, first: sum, second: glove, expect: no loss}
