# What follows if the context matrix is a reflection of the target matrix.
# Only M3 can tell that account from a plainer one: that grammar needs many directions, whichever they are.
# The form and the rules are those of claims.yaml. No pilot had scored these contrasts on these corpora.
- claim: M1
  says: The sum loses on grammar, once the means are gone
  smallest: 0.01
  cells: 4
  tests:
    - {stage: mirror, sides: both, benchmark: &grammar [google syntactic, bats syntactic], first: centred sum, second: centred target, expect: loss}
- claim: M2
  says: Discarding the negative directions loses on grammar by itself
  smallest: 0.01
  cells: 4
  tests:
    - {stage: mirror, sides: both, benchmark: *grammar, first: positive half, second: centred target, expect: loss}
- claim: M3
  says: It loses more on grammar than discarding as many random directions
  smallest: 0.01
  cells: 4
  tests:
    - {stage: mirror, sides: both, benchmark: *grammar, first: positive half, second: random half, expect: loss}
- claim: M4
  says: Concatenation, which discards nothing, beats the sum on grammar
  smallest: 0.01
  cells: 4
  tests:
    - {stage: mirror, sides: both, benchmark: *grammar, first: centred concat, second: centred sum, expect: gain}
- claim: M5
  says: Averaging two seeds gains on relatedness
  smallest: 0.01
  cells: 2
  tests:
    - {stage: mirror, sides: both, benchmark: men, first: two seeds, second: centred target, expect: gain}
- claim: M6
  says: Discarding the negative directions gains on relatedness
  smallest: 0.01
  cells: 2
  tests:
    - {stage: mirror, sides: both, benchmark: men, first: positive half, second: centred target, expect: gain}
- claim: M7
  says: The dial runs from topical at −1 to typical at 1
  smallest: 0.02
  cells: 4
  tests:
    - {stage: mirror, sides: both, benchmark: bless-kind, first: dial 1, second: dial 0, expect: gain}
    - {stage: mirror, sides: both, benchmark: bless-kind, first: dial -1, second: dial 0, expect: loss}
- claim: M8
  says: The sum leaves nothing for the removal of a component to gain
  smallest: 0.01
  cells: 4
  tests:
    - {stage: mirror, sides: both, benchmark: [google, bats], first: sum-pc, second: sum, expect: no gain}
- claim: M9
  says: A one-sided window breaks the mirror, so its sum gains on grammar
  smallest: 0.01
  cells: 2
  tests:
    - {stage: mirror, sides: left, benchmark: *grammar, first: centred sum, second: centred target, expect: gain}
- claim: M10
  says: In Croatian too, the sum loses on grammar and concatenation restores it
  smallest: 0.01
  cells: 2
  tests:
    - {stage: languages, benchmark: croatian-analogies syntactic, first: "words: centred sum", second: "words: centred target", expect: loss}
    - {stage: languages, benchmark: croatian-analogies syntactic, first: "words: centred concat", second: "words: centred sum", expect: gain}
