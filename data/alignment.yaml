# What should follow if the mirror is undone before adding, and where the sum's gain on places comes from.
# The form and the rules are those of claims.yaml. docs/protocol.md says what the pilots had seen.
# They had seen Wikipedia, so A1 to A3 leave out its rows.
- claim: A1
  says: The aligned sum beats the centred target vectors on both halves of Google
  smallest: 0.01
  cells: 6
  tests:
    - {stage: aligned, corpus: &unseen [news, gutenberg-all], benchmark: [google semantic, google syntactic], first: aligned sum, second: centred target, expect: gain}
- claim: A2
  says: It loses to them on no other task
  smallest: 0.01
  cells: 15
  tests:
    - {stage: aligned, corpus: *unseen, benchmark: [bats semantic, bats syntactic, men, simlex999, stsb], first: aligned sum, second: centred target, expect: no loss}
- claim: A3
  says: It beats the centred sum on grammar
  smallest: 0.01
  cells: 6
  tests:
    - {stage: aligned, corpus: *unseen, benchmark: [google syntactic, bats syntactic], first: aligned sum, second: centred sum, expect: gain}
- claim: A4
  says: In Finnish too, it beats the centred target vectors on analogies
  smallest: 0.01
  cells: 1
  tests:
    - {stage: aligned, benchmark: finnish-analogies, first: aligned sum, second: centred target, expect: gain}
- claim: A5
  says: The sum gains less on a pair of places whose words no longer meet in the text
  smallest: 0.02
  cells: 1
  tests:
    - {stage: parting, benchmark: parted pairs, first: gain in the control, second: gain after parting, expect: gain}
- claim: A6
  says: It gains as much as before on the other pairs
  smallest: 0.05
  cells: 1
  tests:
    - {stage: parting, benchmark: other pairs, first: gain in the control, second: gain after parting, expect: no gain}
- claim: A7
  says: Removing the first component costs more when any word may be the answer
  smallest: 0.01
  cells: 3
  tests:
    - {stage: first-component, corpus: &large [wikipedia+wikipedia-2014, gutenberg-all, news], first: "gain, all words", second: "gain, usual rule", expect: loss}
- claim: A8
  says: It costs no more when the vectors keep their raw lengths
  smallest: 0.01
  cells: 3
  tests:
    - {stage: first-component, corpus: *large, first: "gain, raw lengths", second: "gain, usual rule", expect: no loss}
