"""What everything that learns and saves has in common, and least squares on exact sums."""

from .._exact.dyadic import shown
from .._exact.sums import Sums, empty, merged, within_limit
from .._exact.weights import Weights
from .basis import Basis
from .fit import Fit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    Numbers = Iterable[float]


class Learner:
    """A subclass has a row in kinds.py, and the four methods at the end."""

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
        from .records import to_bytes

        return to_bytes(self)

    def save(self, path: object) -> None:
        """Write the whole state, for streamfit.load(). A power cut leaves the old file or this."""
        from .._saved.files import write

        write(path, self.to_bytes())

    def __copy__(self, memo: object = None) -> "Any":
        from .records import copy_of

        return copy_of(self)

    if not hasattr(object, "__reduce__"):  # a board cannot take an object apart to copy it
        __deepcopy__ = __copy__

    def __repr__(self) -> str:
        from .text import of_learner

        return of_learner(self._title(), self._current(), self.fit)

    def _title(self) -> str:
        return type(self).__name__ + "()"

    if TYPE_CHECKING:

        def fit(self) -> Any: ...

        def _current(self) -> Any:
            """Return the sums, or anything else that has n, skipped and clamped."""

        def _fields(self) -> "list[Any]":
            """Return the saved record, after its tag."""

        @classmethod
        def _from_fields(cls, fields: Any) -> Any: ...


class Model(Learner):
    """A basis, weights and sums. A subclass gives the basis."""

    fast_path = False

    _MAY_PASS_ORIGIN = False
    _shape: "tuple[Any, ...]" = ()  # the constructor's positional arguments
    _sums: Sums

    def __init__(
        self,
        *,
        near_zero: float = 0,
        near_one: float = 1,
        max_weight: "float | None" = 1,
        through_origin: bool = False,
    ) -> None:
        self._weights = Weights(near_zero, near_one, max_weight)
        if through_origin not in (False, self._MAY_PASS_ORIGIN):
            name = type(self).__name__
            raise ValueError("%s cannot take through_origin=%s" % (name, shown(through_origin)))
        self._basis = self._new_basis(int(through_origin))
        self.reset()

    def learn(self, x: "Any", y: float, w: float = 1) -> None:
        """Add a sample of weight w. Bad input raises an error and changes nothing."""
        self._sums = updated(self._basis, self._weights, self._sums, (x, y, w))

    def learn_many(self, xs: "Iterable[Any]", ys: "Numbers", ws: "Numbers | None" = None) -> None:
        """Add all of these samples, or, if one is bad, none."""
        from .batches import block_sums, taught

        block = self.fast_path and ws is None and block_sums(xs, ys)
        self._absorb(block or sums_of(taught(self._fresh(), xs, ys, ws)))

    def forget(self, x: "Any", y: float, w: float = 1) -> None:
        """Remove a sample that was learned with this same x, y and w."""
        total, before = self._current(), self._sums
        sums = updated(self._basis, self._weights, before, (x, y, w), -1)
        n, skipped, clamped = (total[i] + sums[i] - before[i] for i in range(3))
        if n < 0:
            raise ValueError("cannot forget x=%s, y=%s: no sample is left" % (shown(x), shown(y)))
        self._sums = Sums(
            sums.n, sums.skipped - min(skipped, 0), sums.clamped - min(clamped, 0), *sums[3:]
        )

    def merge(self, other: "Model") -> None:
        """Add everything that another model of the same kind has learned."""
        from .batches import same_columns

        if not (isinstance(other, Model) and same_columns(self._basis, basis_of(other))):
            name = title_of(other) if isinstance(other, Learner) else shown(other)
            raise ValueError("cannot merge %s into %s" % (name, self._title()))
        self._absorb(sums_of(other))

    def reset(self) -> None:
        """Forget every sample, and keep the options."""
        self._sums = empty(self._basis.count + 2)

    def fit(self) -> Fit:
        """Return a snapshot of the fit, or raise FitError to say why there is none."""
        return Fit(self._basis, self._current())

    def _new_basis(self, first: int) -> Basis:
        return Basis(first)

    def _absorb(self, more: Sums) -> None:
        self._sums = within_limit(merged(self._sums, more), self._basis.even)

    def _current(self) -> Sums:
        return self._sums

    def _fresh(self) -> "Model":
        return self._made(self._shape, self._weights.given + [self._basis.first])

    def _title(self) -> str:
        arguments = list(map(repr, self._shape)) + ["through_origin=True"] * self._basis.first
        return "%s(%s)" % (type(self).__name__, ", ".join(arguments))

    def _fields(self) -> "list[Any]":
        from .._saved.codec import sums_record

        return [self._shape, self._weights.given + [self._basis.first], sums_record(sums_of(self))]

    @classmethod
    def _from_fields(cls, fields: "Any") -> "Model":
        shape, options, sums = fields
        return cls._made(shape, options)._restored(sums)

    def _restored(self, record: "Any") -> "Model":
        from .._saved.codec import sums_from

        self._sums = sums_from(record, self._basis.count + 2, self._basis.even)
        return self

    @classmethod
    def _made(cls, shape: "Any", options: "Any") -> "Model":
        zero, one, most, first = options
        return cls(*shape, near_zero=zero, near_one=one, max_weight=most, through_origin=first)


def updated(basis: Basis, weights: Weights, sums: Sums, sample: "Any", sign: int = 1) -> Sums:
    """Return the sums with a sample (x, y, w) added, or with sign -1 removed."""
    row = basis.columns(sample[0]) + [basis.target(sample[1])]
    return weights.added(sums, row, sample, sign, basis.even)


# The rest of the package reaches into a learner through these, as its own names would be public.


def sums_of(learner: Learner) -> Sums:
    return learner._current()


def title_of(learner: Learner) -> str:
    return learner._title()


def basis_of(model: Model) -> Basis:
    return model._basis


def absorb(model: Model, sums: Sums) -> None:
    """Add sums of the model's own columns, or raise ValueError if that makes them too wide."""
    model._absorb(sums)


def points_needed(model: Learner) -> int:
    return basis_of(model).needed if isinstance(model, Model) else 2
