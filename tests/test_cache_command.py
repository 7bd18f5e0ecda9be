import gc

from helpers import wordplus

import wordplus as wp
from wordplus.storage import cache
from wordplus.text import token_ids


def test_the_cache_is_shown_and_cleared_of_nothing_but_its_own_entries(empty_home, write, two_topics):
    wp.train_cached(wp.Corpus.from_texts(two_topics), dim=8, epochs=2)
    gc.collect()
    entry = cache.location("encodings", "key")
    cache.write(entry, lambda folder: (folder / "big").write_bytes(bytes(3_000_000)))
    killed = write(f"home/cache/encodings/.partial-0a0a0a0a-{'0' * 24}/big", bytes(2_000_000))
    mine = [write(f"home/{name}", "mine") for name in ("raw/sat/sat.txt", "cache/models/mine/checksums.json")]
    shown = wordplus("cache").stdout
    assert "models: 1 stored" in shown and "encodings: 2 stored, 5 MB" in shown and str(empty_home) in shown
    assert "encodings: 2 stored, 5 MB, now cleared\n" in wordplus("cache", "--clear").stdout
    assert wordplus("cache").stdout.count(" 0 stored") == 4 and all(path.exists() for path in mine)
    assert not killed.exists()


def test_entries_that_are_being_read_or_built_are_kept(empty_home, two_topics):
    ids = token_ids.encode(wp.Corpus.from_texts(two_topics))
    entry = cache.location("models", "key")
    shown = []
    with cache.locked(entry):
        cache.write(entry, lambda _: shown.append(wordplus("cache", "--clear").stdout))
    assert shown[0].count("but for 1 in use") == 2
    assert cache.is_intact(entry) and next(ids.passages()) == two_topics[0].split()
