"""A line's sums, kept by the kernel where it is sound.

Each sample goes whole into either the kernel's slots or the plain sums, and a reader adds a copy of
the one to the other. So reading changes nothing, and needs no lock.
"""

from .dyadic import split
from .fast import kernel
from .sums import Sums, empty, merged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .weights import Weights

_NOTHING = empty(3)


class Tally:
    """`plain` holds what the kernel did not take, and whatever its owner adds or removes."""

    def __init__(self, weights: "Weights") -> None:
        self.weights = weights
        self.plain = _NOTHING
        self._slots = self._new_slots()
        if kernel:
            self.learn = kernel.learner(self._slots, self.learn)  # type: ignore[method-assign]

    def learn(self, x: float, y: float, w: float = 1) -> None:
        """Add a sample. Bad input raises an error and changes nothing."""
        self.plain = self.weights.added(self.plain, [split(x, "x"), split(y, "y")], (x, y, w))

    def reset(self) -> None:
        self._slots[:], self.plain = self._new_slots(), _NOTHING  # only the first store can fail

    def sums(self) -> Sums:
        """Return everything learned, as it was at one instant."""
        if not kernel:
            return self.plain
        while True:
            # MicroPython runs a soft timer's callback only at a jump, and this line has none.
            plain, slots = self.plain, self._slots[:]
            if slots[kernel.UNTIL_CARRY] == self._slots[kernel.UNTIL_CARRY]:  # no hard one either
                break
        tallied = kernel.sums_of(slots)
        return tallied if plain is _NOTHING else merged(plain, tallied)

    def _new_slots(self) -> "Any":
        return kernel.new_tally(self.weights) if kernel else []
