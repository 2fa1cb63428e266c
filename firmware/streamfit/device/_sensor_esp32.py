"""An ESP32's ADC as a sensor."""

from . import _board
from ._sensor import Adc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOP_MV = {  # that it measures at each attenuation. An S2's are a C3's.
    "ESP32": (950, 1250, 1750, 2450),
    "ESP32S3": (950, 1250, 1750, 3100),
    "ESP32C3": (750, 1050, 1300, 2500),
    "ESP32C6": (1000, 1300, 1900, 3250),
}


class Esp32Adc(Adc):
    """Its raw unit is the microvolt of read_uv(), which the factory has calibrated."""

    volts_per_raw = 1e-6
    _STEP = 1000
    _LABEL = "GPIO%(pin)d at %(atten)g dB"

    def __init__(self, settings: "dict[str, Any]") -> None:
        super().__init__(settings)
        self._read = self._microvolts
        family, atten = _board.chip().family, settings["atten"]
        self._floor = (100_000 if atten < 6 else 150_000) if family == "ESP32" else -1
        self._ceiling = 3_250_000 if family == "ESP32C6" else 5_000_000  # short of a C6's top
        top_mv = _TOP_MV.get(family, _TOP_MV["ESP32C3"])[(0, 2.5, 6, 11).index(atten)]
        self.span = max(self._floor, self._STEP), 1000 * top_mv

    def sample(self) -> float:
        self._on_rail = False
        raw = super().sample()
        self.railed = self._on_rail
        return raw

    def _is_high(self) -> bool:
        return self._raw > self.span[1] // 2

    def _microvolts(self) -> int:
        if not 0 < self._adc.read_u16() < 65535:  # only counts show a rail
            self._on_rail = True
        return self._adc.read_uv()

    def counts(self) -> float:
        """Counts are not proportional to volts, so they are read afresh."""
        return sum(self._adc.read_u16() for _ in range(self._average)) / self._average
