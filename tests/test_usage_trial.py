"""The parts of data sets that `usage` learns from, and is tried on."""

from wordplus.experiments.in_context import read_part


def test_parts_of_a_set_share_no_word_and_lose_no_row(needs):
    needs("wic", "scws")
    first, rest = read_part("wic-train[0:1]"), read_part("wic-train[1:5]")
    assert len(first) + len(rest) == 5428 and len(first) > 0 and set(first["word"]).isdisjoint(rest["word"])
    assert len(read_part("scws")) == 241


def test_wics_reused_sentences_are_as_many_as_the_experiment_says(needs):
    needs("wic")
    test, learned = (read_part(name)[["sentence1", "sentence2"]] for name in ("wic-dev", "wic-train[1:5]"))
    assert test.isin(learned.to_numpy().ravel()).any(axis=1).sum() == 83
