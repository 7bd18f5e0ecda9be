"""From character offsets to a model's word pieces, and from those to batches."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from math import ceil
from typing import Any, NamedTuple

from wordplus.contextual.contexts import Context

_PADDING_STEP = 2
_PIECES_PER_BATCH = 2048


class Window(NamedTuple):
    """One input to the model. `targets` gives the positions of the pieces for each row of the output."""

    ids: list[int]
    targets: dict[int, list[int]]
    segments: list[int]


def needs_leading_space(tokenizer: Any) -> bool:
    """Whether a word at the very start of a text gets other pieces than it does further on, as in GPT-2."""
    once, twice = tokenizer(["the", "the the"], add_special_tokens=False)["input_ids"]
    return twice != once * 2


def bare_markers(tokenizer: Any) -> set[int]:
    """The pieces that only say that a word begins."""
    return {tokenizer.backend_tokenizer.token_to_id(marker) for marker in "▁Ġ"} - {None}


@cache
def _unknown_piece(tokenizer: Any) -> int | None:
    """Read from the vocabulary's own description, because `unk_token` need not be set."""
    core = tokenizer.backend_tokenizer
    if hasattr(core.model, "unk_token"):
        return core.token_to_id(core.model.unk_token or "")
    found = re.search(r'"unk_id":(\d+)', core.to_str())  # parsing all of it would take a second
    return int(found[1]) if found else None


def windows(tokenizer: Any, contexts: Sequence[Context], longest: int) -> Iterator[Window]:
    """A context that is too long is cut to a window around its targets, or to one for each if they lie far apart.

    A target is in no window if the tokeniser drops it, or does not know one of its pieces.
    """
    texts = [context.text for context in contexts]
    encoded = tokenizer(texts, return_offsets_mapping=True, return_token_type_ids=True, verbose=False)
    unknown = _unknown_piece(tokenizer)
    markers = bare_markers(tokenizer)
    row = 0
    for i, context in enumerate(contexts):
        ids = encoded["input_ids"][i]
        offsets = encoded["offset_mapping"][i]
        body = [position for position, sequence in enumerate(encoded.sequence_ids(i)) if sequence is not None]
        targets = {}
        for start, end in context.spans:
            found = [k for k in body if offsets[k][0] < end and offsets[k][1] > start]
            own = {ids[k] for k in found} - markers
            if own and unknown not in own:
                targets[row] = found
            row += 1
        if targets:
            whole = Window(ids, targets, encoded["token_type_ids"][i])
            yield from [whole] if len(ids) <= longest else _cut(whole, body[0], body[-1] + 1, longest)


def _cut(whole: Window, start: int, end: int, longest: int) -> Iterator[Window]:
    """Shorten the text, which lies from `start` to `end`, and keep the special pieces on either side of it."""
    room = longest - len(whole.ids) + end - start
    positions = [k for found in whole.targets.values() for k in found]
    if max(positions) - min(positions) < room:
        groups = [whole.targets]
    else:
        groups = [{row: found[:room]} for row, found in whole.targets.items()]
    for group in groups:
        middle = (min(map(min, group.values())) + max(map(max, group.values())) + 1) // 2
        first = min(max(middle - room // 2, start), end - room)
        moved = {row: [k - first + start for k in found] for row, found in group.items()}
        kept = [*range(start), *range(first, first + room), *range(end, len(whole.ids))]
        yield Window([whole.ids[k] for k in kept], moved, [whole.segments[k] for k in kept])


def batches(inputs: Sequence[Window], longest: int, may_pad: bool = True) -> Iterator[tuple[int, list[Window]]]:
    """Windows of like length, with that length.

    A window's padding depends on its own length alone, so its rounding errors do not depend on its company.
    """

    def padded(window: Window) -> int:
        return min(ceil(len(window.ids) / _PADDING_STEP) * _PADDING_STEP, longest) if may_pad else len(window.ids)

    for length, alike in groupby(sorted(inputs, key=padded), padded):
        group = list(alike)
        size = max(1, _PIECES_PER_BATCH // length)
        for start in range(0, len(group), size):
            yield length, group[start : start + size]
