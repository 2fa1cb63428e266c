"""What every model shares: weights, and whole updates of the exact sums.

A model maps x to the columns of a linear problem, and y to its target.
"""

from ._exact.dyadic import lossless, real, shown, split
from ._exact.solver import Solution
from ._exact.sums import Sums, added, empty, skipping
from ._exact.weights import Weights
from ._fit import Fit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from ._exact.dyadic import Pair

    Numbers = Iterable[float]


class Learner:
    """What a model and a Window both answer."""

    @property
    def n(self) -> int:
        """How many samples are in the fit."""
        return self._current().n

    @property
    def skipped(self) -> int:
        """How many samples weighed near_zero or less."""
        return self._current().skipped

    @property
    def clamped(self) -> int:
        """How many samples weighed more than max_weight."""
        return self._current().clamped

    def to_bytes(self) -> bytes:
        """Return the whole state, for streamfit.from_bytes()."""
        from ._saved.codec import encode

        return encode(self._record())

    def save(self, path: object) -> None:
        """Write the whole state, for streamfit.load(). A power cut leaves the old file or this."""
        from ._saved.files import write

        write(path, self.to_bytes())

    def __repr__(self) -> str:
        from ._summary import of_learner

        return of_learner(self)

    if TYPE_CHECKING:

        def _current(self) -> Sums: ...
        def _record(self) -> "list[Any]": ...
        def _title(self) -> str: ...
        def fit(self) -> Fit: ...


class Model(Learner):
    fast_path = False

    _KIND = ""  # names the model in saved bytes
    _FIT = Fit
    _MAY_PASS_ORIGIN = False
    _EVEN_COLUMNS = False  # many columns, each as wide as the last
    _shape: "tuple[Any, ...]" = ()  # the constructor's positional arguments
    _powers: "tuple[int, ...]" = (1,)  # of _input(x), in the columns after the constant
    _sums: Sums

    def __init__(
        self,
        *,
        near_zero: float = 0,
        near_one: float = 1,
        max_weight: "float | None" = 1,
        through_origin: bool = False,
    ) -> None:
        self._near_zero = real(near_zero, "near_zero")
        self._near_one = real(near_one, "near_one")
        self._max_weight = None if max_weight is None else real(max_weight, "max_weight")
        if self._max_weight and not self._max_weight % 1:
            self._max_weight = int(self._max_weight)  # else a board rounds a whole w to compare it
        if not (
            0 <= self._near_zero < self._near_one <= 1
            and (self._max_weight is None or self._max_weight >= 1)
            and through_origin in (False, self._MAY_PASS_ORIGIN)
        ):
            from ._refusals import bad_option

            raise bad_option(self, through_origin)
        self._first = int(through_origin)
        self._weights = Weights(near_zero, near_one, max_weight)
        # As given, so that a board saves again just what it loaded.
        self._limits: Any = [
            limit and lossless(limit, "") for limit in (near_zero, near_one, max_weight)
        ]
        self.reset()

    def learn(self, x: "Any", y: float, w: float = 1) -> None:
        """Add a sample of weight w. Bad input raises an error and changes nothing."""
        self._sums = self._updated(self._sums, x, y, w, 1)

    def learn_many(self, xs: "Iterable[Any]", ys: "Numbers", ws: "Numbers | None" = None) -> None:
        """Add all of these samples, or, if one is bad, none."""
        from ._batches import learn_many

        learn_many(self, xs, ys, ws)

    def forget(self, x: "Any", y: float, w: float = 1) -> None:
        """Remove a sample that was learned with this same x, y and w."""
        total, before = self._current(), self._sums
        sums = self._updated(before, x, y, w, -1)
        n, skipped, clamped = (total[i] + sums[i] - before[i] for i in range(3))
        if n < 0:
            raise ValueError("cannot forget x=%s, y=%s: no sample is left" % (shown(x), shown(y)))
        self._sums = Sums(
            sums.n, sums.skipped - min(skipped, 0), sums.clamped - min(clamped, 0), *sums[3:]
        )

    def merge(self, other: "Model") -> None:
        """Add everything that another model of the same kind has learned."""
        from ._batches import merge

        merge(self, other)

    def reset(self) -> None:
        """Forget every sample, and keep the options."""
        self._sums = empty(self._column_count() + 2)

    def fit(self) -> Fit:
        """Return a snapshot of the fit, or raise FitError to say why there is none."""
        return self._fit(self._current())

    def _fit(self, sums: Sums, divisor: int = 1) -> Fit:
        needed = len(sums.exponents) - 1 - self._first
        if 0 <= sums.n < needed:
            from ._refusals import too_few

            raise too_few(sums.n, needed)
        return self._FIT(self, Solution(sums, self._first, self._why_redundant), divisor)

    def _updated(self, sums: Sums, x: "Any", y: float, w: float, sign: int) -> Sums:
        sample = [(1, 0)] + self._columns(x) + [self._target(y)]
        weight = real(w, "w")
        if weight <= self._near_zero:
            return skipping(sums, sign)
        clamped = self._max_weight is not None and weight > self._max_weight
        if not self._near_one <= weight <= 1:
            sample[0] = split(self._max_weight if clamped else w, "w")
        try:
            return added(sums, sample, sign, clamped, self._EVEN_COLUMNS)
        except OverflowError:
            from ._refusals import too_wide

            raise too_wide(self, (x, y, w))

    def _current(self) -> Sums:
        return self._sums

    def _fresh(self) -> "Model":
        near_zero, near_one, max_weight = self._limits
        return type(self)(
            *self._shape,
            near_zero=near_zero,
            near_one=near_one,
            max_weight=max_weight,
            through_origin=bool(self._first),
        )

    def _identity(self) -> object:
        """Return something that is equal for models whose sums mean the same."""
        return self._KIND, self._first, self._shape

    def _record(self) -> "list[Any]":
        from ._records import model_record

        return model_record(self, self._current())

    def _title(self) -> str:
        from ._summary import title

        return title(self)

    # The rest describes a polynomial in _input(x). Each model overrides what differs.

    def _column_count(self) -> int:
        return len(self._powers)

    def _columns(self, x: "Any") -> "list[Pair]":
        return self._basis(self._input(x))

    def _input(self, x: float) -> "Pair":
        return split(x, "x")

    def _basis(self, u: "Pair") -> "list[Pair]":
        return [u]

    def _target(self, y: float) -> "Pair":
        return split(y, "y")

    def _x_at(self, u: float) -> float:
        return u

    def _y_at(self, target: float) -> float:
        return target

    def _why_redundant(self, column: int) -> str:
        from ._refusals import why_redundant

        return why_redundant(self, column)
