"""Target vectors from any Hugging Face encoder."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wordplus.contextual import checkpoints, pieces
from wordplus.contextual.contexts import Context, alone
from wordplus.errors import InputError, require_choice
from wordplus.static.space import Matrix
from wordplus.static.tokens import Tokenizer
from wordplus.storage import cache, progress, source_code

POOLINGS = ("mean", "first")
_SOURCE = source_code.of_module(__file__, "torch", "transformers")
_WORTH_CACHING = 8  # contexts


class _DeepEnough(Exception):
    """Raised inside a forward pass to skip the layers that nobody asked for."""


def _store(pooled: dict[str, Matrix], folder: Path) -> None:
    for pooling, vectors in pooled.items():
        np.save(folder / f"{pooling}.npy", vectors)


class Transformer:
    """A hub name or a folder, with the `layers` to join (0 is the embeddings, −1 the last) and a `pooling` of pieces.

    It also serves as context-free word vectors: `lookup` encodes each word on its own.
    """

    tokenizer = Tokenizer(lowercase=False)

    def __init__(
        self,
        model: str | Path = checkpoints.MULTILINGUAL_BERT,
        layers: int | Sequence[int] = -1,
        pooling: str = "mean",
        *,
        precision: str = "auto",
        device: str | None = None,
        allow_pickle: bool = False,
    ) -> None:
        require_choice("pooling", pooling, POOLINGS)
        self.model, self.pooling, self.allow_pickle = str(model), pooling, allow_pickle
        self.name = Path(model).name
        self.device = device or checkpoints.best_device()
        self.precision = checkpoints.resolve_precision(precision, self.device)
        self.depth: int = checkpoints.config(self.model).num_hidden_layers
        asked = list(layers) if isinstance(layers, Sequence) else [layers]
        if not asked or not all(isinstance(k, int | np.integer) and -self.depth - 1 <= k <= self.depth for k in asked):
            raise InputError(f"{self.name} has layers 0 to {self.depth}, which {layers!r} is not among.")
        self.layers = [int(layer) % (self.depth + 1) for layer in asked]

    def __repr__(self) -> str:
        return f"Transformer({self.name!r}, layers={self.layers}, pooling={self.pooling!r})"

    def encode(self, contexts: Sequence[Context]) -> Matrix:
        chosen = self.by_layer(contexts, max(self.layers))[self.layers]
        return np.concatenate(list(chosen), axis=1)

    def lookup(self, words: Sequence[str]) -> Matrix:
        distinct = {word: row for row, word in enumerate(sorted(set(words)))}
        return self.encode([alone(word) for word in distinct])[[distinct[word] for word in words]]

    def by_layer(self, contexts: Sequence[Context], depth: int | None = None) -> Matrix:
        """A (layers, targets, d) array for layers 0 to `depth`, or all. Longer lists are cached on disk."""
        depth = self.depth if depth is None else depth
        windows = self.windows(contexts)
        if len(contexts) < _WORTH_CACHING:
            return self._run(windows, depth)[self.pooling]
        # Keyed on pieces, so that texts which the model cannot tell apart, as by their case, share an entry.
        entry = cache.location("encodings", [_SOURCE, checkpoints.revision(self.model), self.precision, windows])
        stored = entry / f"{self.pooling}.npy"
        with cache.locked(entry):
            is_intact = cache.is_intact(entry)
            if not is_intact or len(np.load(stored, mmap_mode="r")) <= depth:
                # Whoever comes back for a deeper layer is exploring, and will want the rest too.
                pooled = self._run(windows, self.depth if is_intact else depth)
                cache.write(entry, partial(_store, pooled))
            return np.array(np.load(stored, mmap_mode="r")[: depth + 1])

    def ties_weights(self) -> bool:
        """Whether the masked-word output layer is the input embedding matrix."""
        network = self.network(with_head=True)
        return bool(network.get_output_embeddings().weight.equal(network.get_input_embeddings().weight))

    def network(self, with_head: bool = False) -> Any:
        return checkpoints.network(self.model, self.precision, self.device, self.allow_pickle, with_head)

    def windows(self, contexts: Sequence[Context]) -> list[pieces.Window]:
        return list(pieces.windows(checkpoints.tokenizer(self.model), contexts, self._longest())) if contexts else []

    def _longest(self) -> int:
        positions = getattr(checkpoints.config(self.model), "max_position_embeddings", 512)
        declared = checkpoints.tokenizer(self.model).model_max_length
        return int(declared if declared <= positions else positions - 2)  # RoBERTa's kin reserve two positions

    def batches(self, inputs: list[pieces.Window]) -> Iterator[tuple[list[pieces.Window], dict[str, Any]]]:
        import torch

        filler = checkpoints.tokenizer(self.model).pad_token_id or 0
        with progress.bar(self.name, len(inputs), " contexts") as bar:
            for length, batch in pieces.batches(inputs, self._longest()):
                ids = torch.tensor([window.ids + [filler] * (length - len(window.ids)) for window in batch])
                mask = torch.arange(length) < torch.tensor([len(window.ids) for window in batch])[:, None]
                yield batch, {"input_ids": ids.to(self.device), "attention_mask": mask.long().to(self.device)}
                bar.update(len(batch))

    def _run(self, windows: list[pieces.Window], depth: int) -> dict[str, Matrix]:
        import torch

        network, count = self.network(), sum(len(window.targets) for window in windows)
        pooled = {name: np.empty((depth + 1, count, network.config.hidden_size), np.float32) for name in POOLINGS}
        for batch, tensors in self.batches(windows):
            targets = [(i, row, found) for i, window in enumerate(batch) for row, found in window.targets.items()]
            where = torch.tensor([(i, k) for i, _, found in targets for k in found], device=self.device).T
            with torch.inference_mode():
                states = torch.stack(self._states(network, tensors, tuple(where), depth)).float().cpu().numpy()
            rows, sizes = [row for _, row, _ in targets], np.array([len(found) for *_, found in targets])
            starts = sizes.cumsum() - sizes
            pooled["first"][:, rows] = states[:, starts]
            pooled["mean"][:, rows] = np.add.reduceat(states, starts, axis=1) / sizes[:, None]
        return pooled

    def _states(self, network: Any, tensors: dict[str, Any], where: Any, depth: int) -> list[Any]:
        """The hidden states at `where`, for layers 0 to `depth`."""
        import torch

        stacks = [m for m in network.modules() if isinstance(m, torch.nn.ModuleList) and len(m) == self.depth]
        if not stacks:  # ALBERT runs one block many times
            return [state[where] for state in network(**tensors, output_hidden_states=True).hidden_states[: depth + 1]]
        states = []

        def keep_input(block: Any, positional: Any, named: Any) -> None:
            states.append((positional[0] if positional else named.get("hidden_states", named.get("x")))[where])
            if len(states) > depth:
                raise _DeepEnough

        with ExitStack() as hooks, suppress(_DeepEnough):
            for block in stacks[0]:
                hooks.enter_context(block.register_forward_pre_hook(keep_input, with_kwargs=True))
            last = network(**tensors).last_hidden_state
            states.append(last[where])
        return states
