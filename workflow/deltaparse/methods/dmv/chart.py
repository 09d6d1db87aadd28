"""One batched chart for the DMV and the LC-DMV (Noji, Miyao and Johnson 2016), in log space.

A head's left half L(i, h) and right half R(h, j) carry two more indices: the left-corner depth d, and whether
material to the left is still pending. A chunk of more than `chunk` words inside pending material is one level
deeper, and nothing may be deeper than `depth`. The chunk under a left dependent spans both of its halves, so
an open left arc also carries the width of the left half, capped at `chunk`. That keeps the cost cubic.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

# Finite, because the gradient of a sum of minus infinities is not a number.
IMPOSSIBLE = -1e9
LEFT, RIGHT = 0, 1
Reduce = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Potentials:
    """Log weights for a batch of sentences of one length. Valence is 1 once the head has a dependent on that side."""

    root: Tensor  # [batch, word]
    attach: Tensor  # [batch, head, dependent]
    go: Tensor  # [batch, word, side, valence]
    stop: Tensor  # [batch, word, side, valence]


def _sum(values: Tensor) -> Tensor:
    return values.logsumexp(0)


def _max(values: Tensor) -> Tensor:
    # Unlike amax, this sends the whole gradient to one of several equal values.
    return values.max(0).values


def inside(weights: Potentials, depth: int | None = None, chunk: int = 1, reduce: Reduce = _sum) -> Tensor:
    """The log total weight [batch] of the projective trees with one root, within the depth bound if there is one."""
    batch, size = weights.root.shape
    # Context 0 has nothing pending. Context 1 + k has, and k words of the chunk lie before this half.
    contexts = chunk + 2 if depth else 1
    pending = min(contexts, 2)

    def in_contexts(half: Tensor, width: int, count: int) -> Tensor:
        """[batch, start, depth] to [batch, start, depth, context]."""
        deeper = torch.nn.functional.pad(half[:, :, 1:], (0, 1), value=IMPOSSIBLE)
        goes_deeper = [context and context + width > chunk for context in range(count)]
        return torch.stack([deeper if does else half for does in goes_deeper], -1)

    def join(firsts: Sequence[Tensor], seconds: Sequence[Tensor]) -> Tensor:
        return reduce(torch.stack(list(firsts)) + torch.stack(list(seconds)))

    # Each list is indexed by width, and its tensors by [batch, start, depth, pending or context].
    left_done: list[Tensor] = []
    left_going: list[Tensor] = []
    right_done: list[Tensor] = []
    right_inner: list[Tensor] = []
    right_going: list[Tensor] = []
    left = right = weights.root.new_zeros(batch, size, depth or 1, pending)
    left_arcs, right_arcs = [left], [right]
    for width in range(size):
        count, valence, splits = size - width, min(width, 1), range(width)
        if width:
            after = [(width - 1 - split, slice(split + 1, split + 1 + count)) for split in splits]
            dependents = [right_inner[a][:, :count] for a in splits]
            heads = [left_going[b][:, at, :, -1:] for b, at in after]
            attach = weights.attach.diagonal(-width, 1, 2)[..., None, None]
            left_arcs.append(attach + join(dependents, heads))

            heads = [right_going[a][:, :count] for a in splits]
            dependents = [left_done[b][:, at, :, -1:] for b, at in after]
            attach = weights.attach.diagonal(width, 1, 2)[..., None, None]
            right_arcs.append(attach + join(heads, dependents))

            arcs = []
            for a in splits:
                its_contexts = [0, 1 + min(a, chunk)][:pending]
                arcs.append(left_arcs[width - a][:, a : a + count][..., its_contexts])
            left = join([left_done[a][:, :count, :, :1] for a in splits], arcs)

            arcs = [right_arcs[a + 1][:, :count] for a in splits]
            right = join(arcs, [right_done[b][:, at, :, -1:] for b, at in after])
        left_done.append(left + weights.stop[:, width:, LEFT, valence, None, None])
        left_going.append(left + weights.go[:, width:, LEFT, valence, None, None])
        right_done.append(right + weights.stop[:, :count, RIGHT, valence, None, None])
        right_inner.append(in_contexts(right_done[-1][..., 0], width, contexts))
        going_on = right[..., 0] + weights.go[:, :count, RIGHT, valence, None]
        right_going.append(in_contexts(going_on, width, pending))
    return join(
        [weights.root[:, word] + left_done[word][:, 0, 0, 0] for word in range(size)],
        [right_done[size - 1 - word][:, word, 0, 0] for word in range(size)],
    )


def best_heads(weights: Potentials, depth: int | None = None, chunk: int = 1) -> list[list[int]]:
    """The Viterbi trees, with -1 for the root: the arcs on which the best score depends."""
    with torch.enable_grad():
        attach = weights.attach.detach().clone().requires_grad_()
        root = weights.root.detach().clone().requires_grad_()
        best = inside(replace(weights, attach=attach, root=root), depth, chunk, _max).sum()
        arcs, roots = torch.autograd.grad(best, (attach, root), materialize_grads=True)
    heads: list[list[int]] = torch.where(roots > 0, -1, arcs.argmax(1)).tolist()
    return heads
