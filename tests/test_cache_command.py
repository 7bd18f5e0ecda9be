from helpers import wordplus

import wordplus as wp
from wordplus.storage import cache


def test_the_cache_is_shown_and_cleared_of_nothing_but_its_own_entries(empty_home, write, two_topics):
    wp.train_cached(wp.Corpus.from_texts(two_topics), dim=8, epochs=2)
    cache.folder("encodings", "key", lambda folder: (folder / "big").write_bytes(bytes(3_000_000)))
    mine = [write(f"home/{name}", "mine") for name in ("raw/sat/sat.txt", "cache/models/mine/checksums.json")]
    shown = wordplus("cache").stdout
    assert "models: 1 stored" in shown and "encodings: 1 stored, 3 MB" in shown and str(empty_home) in shown
    assert "encodings: 1 stored, 3 MB, now cleared" in wordplus("cache", "--clear").stdout
    assert wordplus("cache").stdout.count(" 0 stored") == 4 and all(path.exists() for path in mine)
