"""Multiple-choice analogies from open sets, pooled to stand in for the SAT questions.

U2 and U4 are already of that form. The questions from SemEval-2012 task 2 and SCAN are of our making: their makers
chose the pairs, and a seeded draw chooses the wrong answers.
"""

import numpy as np
import pandas as pd

_WRONG_ANSWERS = 4  # as in the SAT


def _with_wrong_answers(questions: pd.DataFrame, unrelated_by: list[str]) -> pd.DataFrame:
    """Each a:b gets its c:d among the c:d of other questions that differ from it in all of `unrelated_by`."""
    random = np.random.RandomState(0)  # unlike a Generator's, its stream is the same in every version of numpy
    answers = list(zip(questions["c"], questions["d"], strict=True))
    kinds = questions[unrelated_by].to_numpy()
    golds = random.randint(_WRONG_ANSWERS + 1, size=len(questions))
    choices = []
    for stem, answer, kind, gold in zip(questions[["a", "b"]].to_numpy(), answers, kinds, golds, strict=True):
        unrelated = dict.fromkeys(answers[row] for row in np.flatnonzero((kinds != kind).all(axis=1)))
        allowed = [pair for pair in unrelated if pair not in (answer, tuple(stem))]
        wrong = [allowed[row] for row in random.choice(len(allowed), _WRONG_ANSWERS, replace=False)]
        choices.append((*wrong[:gold], answer, *wrong[gold:]))
    return questions[["a", "b", "c", "d", "category"]].assign(choices=choices, gold=golds)


def from_rated_pairs(rated: pd.DataFrame) -> pd.DataFrame:
    """Each pair rated above zero asks for the next such pair of its relation, among pairs of other families."""
    good = rated[rated["gold"] > 0].reset_index(drop=True)
    following = good.groupby("category")[["a", "b"]].transform(lambda words: np.roll(words, -1))
    questions = good.assign(c=following["a"], d=following["b"], family=good["category"].str[:-1])
    return _with_wrong_answers(questions, ["family"])


def from_mappings(analogies: pd.DataFrame) -> pd.DataFrame:
    """Each analogy of single words asks for its second pair, among pairs from other domains."""
    first_answers = analogies.assign(d=analogies["d"].str.partition("/")[0]).map(str.strip)
    has_phrase = first_answers[list("abcd")].map(lambda term: " " in term).any(axis=1)
    return _with_wrong_answers(first_answers[~has_phrase].drop_duplicates(list("abcd")), ["a", "c"])


def pooled(ready_made: pd.DataFrame, rated: pd.DataFrame, analogies: pd.DataFrame) -> pd.DataFrame:
    answers = [choices[gold] for choices, gold in zip(ready_made["choices"], ready_made["gold"], strict=True)]
    ready_made = ready_made.assign(c=[c for c, _ in answers], d=[d for _, d in answers], category="u2+u4")
    parts = {"u2+u4": ready_made, "semeval2012": from_rated_pairs(rated), "scan": from_mappings(analogies)}
    return pd.concat(questions.assign(part=name) for name, questions in parts.items())
