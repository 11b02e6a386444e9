"""Scale down the responses in any cycle of players whose actions would run away."""

from collections.abc import Iterator

import numpy as np

from .._base.arguments import Floats, Ints, Mask
from .._game.blocks import BlockMatrix
from .._game.cycles import strong_components
from .._game.spectrum import DAMPED, damping
from .long_run import Pairs
from .responses import Responses

_STEPS = 40  # Over which growth is read, for each period of the longest delay.


def settling(responses: Responses) -> tuple[Responses, Mask]:
    """Return responses that settle within a period, from one to the next, and in the long run, and
    mark the players whose responses had to be scaled for that."""
    given, n = responses, len(responses.inertia)
    at_once = responses.terms.keep(now := responses.terms.delays == 0)
    factors = np.ones(len(now))
    if not now.all() or responses.inertia.any():
        blocks = BlockMatrix.of_edges(at_once.sources, at_once.targets, at_once.weights, n)
        factors[now] = damping(blocks)[np.searchsorted(blocks.codes, at_once.pairs(n))]
        responses = _through_time(_scaled(responses, factors))
    pairs = Pairs.of(responses.terms, n)
    responses = _scaled(
        responses, damping(pairs.long_run(responses.terms, responses.inertia))[pairs.of_term]
    )
    scaled = (responses.terms.weights != given.terms.weights).any(axis=(1, 2))
    return responses, np.isin(np.arange(n), given.terms.targets[scaled])


def _scaled(responses: Responses, factors: Floats) -> Responses:
    weights = responses.terms.weights * factors[:, None, None]
    return responses._replace(terms=responses.terms._replace(weights=weights))


def _through_time(responses: Responses) -> Responses:
    """Dividing each response by g to the power of its delay divides the growth per period by g."""
    terms, (n, k, _) = responses.terms, responses.inertia.shape
    component = strong_components(Pairs.of(terms, n).long_run(terms, responses.inertia))
    inside = component[terms.targets] == component[terms.sources]
    links = responses._replace(terms=terms.keep(inside)).links(np.ones((n, k)))
    count = _STEPS * max(links.reach, 1)

    def kick() -> Iterator[Floats]:
        yield np.random.default_rng(0).standard_normal(n * k)
        yield from [np.zeros(n * k)] * (2 * count - 1)

    peaks = np.zeros((2, n * k))
    for step, x in enumerate(links.play(kick())):
        np.maximum(peaks[step // count], np.abs(x), out=peaks[step // count])
        if peaks.max() > 1e100:
            return _through_time(
                _slowed(
                    responses, np.where(_of(peaks[1] + peaks[0], component, k) > 1e50, 1 / 2, 1)
                )
            )
    earlier, later = (_of(own, component, k) for own in peaks)
    growth = (later / earlier) ** (1 / count)
    return _slowed(responses, np.where(growth >= 1, DAMPED / growth.clip(1), 1))


def _of(values: Floats, component: Ints, k: int) -> Floats:
    """Return, for each player, the largest value of any series in its component."""
    largest = np.zeros(component.max() + 1)
    np.maximum.at(largest, np.repeat(component, k), values)
    return largest[component]


def _slowed(responses: Responses, factors: Floats) -> Responses:
    terms = responses.terms
    slowed = _scaled(responses, factors[terms.targets] ** terms.delays)
    return slowed._replace(inertia=responses.inertia * factors[:, None, None])
