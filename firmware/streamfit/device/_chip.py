"""What each chip allows: its ADC pins, its outputs and its timers.

A board needs this only while it sets one of those up. The command checks settings with it too.
"""

# The family, its first and last ADC pin, its timers, and the ends of each range of output pins.
# On an ESP32 the ADC pins are ADC1's: ADC2 fails, or silently reads 0, once Wi-Fi is on. Pins that
# carry the flash or the REPL are not outputs.
_FAMILIES = (
    ("RP2040", 26, 29, 0, (0, 29)),
    ("RP2350", 26, 29, 0, (0, 47)),
    ("ESP32S2", 1, 10, 4, (0, 18, 21, 21, 33, 45)),
    ("ESP32S3", 1, 10, 4, (0, 18, 21, 21, 33, 48)),
    ("ESP32C3", 0, 4, 2, (0, 10, 20, 21)),
    ("ESP32C6", 0, 6, 2, (0, 11, 14, 23)),
    ("ESP32", 32, 39, 4, (0, 0, 2, 2, 4, 5, 12, 23, 25, 27, 32, 33)),
)
_REPL_UART = {"ESP32S2": (43, 44), "ESP32S3": (43, 44), "ESP32C3": (20, 21), "ESP32C6": (16, 17)}
_STRAPPING = {
    "ESP32": (0, 2, 12, 15),
    "ESP32S2": (0, 45),
    "ESP32S3": (0, 3, 45, 46),
    "ESP32C3": (2, 8, 9),
    "ESP32C6": (8, 9, 15),
}


class Chip:
    """What a name like "Generic ESP32S3 module with ESP32-S3" means. An unknown one limits nothing.

    `outputs` holds the first and the last pin of each range that it can drive.
    """

    def __init__(self, machine_name: str) -> None:
        name = machine_name.split(" with ")[-1].replace("-", "").upper()
        self.family = name
        low, high, timers = 0, 63, 2
        self.outputs: tuple[int, ...] = 0, 63
        # A classic ESP32 may have a suffix, like PICO-D4 or U4WDH. C2, H2 or P4 is another chip.
        other = name[5:6] in "CHPS" and name[6:7].isdigit()
        for row in _FAMILIES[: len(_FAMILIES) - other]:
            if name.startswith(row[0]):
                self.family, low, high, timers, self.outputs = row
                break
        # The generic builds serve the REPL on UART0. A named board's has the chip's own USB.
        self.is_generic = "module" in machine_name or "Generic" in machine_name
        self.is_pico = "Pico" in machine_name and self.family[:2] == "RP"
        self.has_radio = " W with " in machine_name and self.family[:2] == "RP"
        if self.has_radio:
            high = 28  # GP29 is also the radio's clock
            self.outputs = (0, 22, 26, 28)
        elif self.is_pico:
            self.outputs = (0, 29)
        self.adc_pins = range(low, high + 1)
        self.timer_ids = range(timers - 1, -1, -1)  # programs usually take the low ones

    def check_adc_pin(self, pin: int) -> None:
        pins = self.adc_pins
        if self.family == "RP2350" and pin >= 40 and not self.is_pico:
            pins = range(40, 48)  # the larger package, which has the same name
        if pin not in pins:
            why = " (ADC2 does not work beside Wi-Fi)" if self.family[:3] == "ESP" else ""
            raise ValueError(
                "pin must be %d to %d on this %s%s, not %d"
                % (pins[0], pins[-1], self.family, why, pin)
            )

    def check_output_pin(self, pin: "int | str", reads: "int | None") -> None:
        """Refuse a pin that it cannot drive, that the REPL needs, or that the monitor reads."""
        if pin == reads:
            raise ValueError("an alarm cannot drive pin %s, which the monitor reads" % pin)
        if self.is_generic and pin in _REPL_UART.get(self.family, ()):
            why = "it carries the REPL, so the board could not be reached"
            raise ValueError("this %s cannot drive pin %s: %s" % (self.family, pin, why))
        ends = self.outputs
        spans = [range(ends[i], ends[i + 1] + 1) for i in range(0, len(ends), 2)]
        if not (self.is_pico if pin == "LED" else any(pin in span for span in spans)):
            pins = ", ".join("%d to %d" % (s[0], s[-1]) if s[1:] else str(s[0]) for s in spans)
            raise ValueError("this %s cannot drive pin %s: choose %s" % (self.family, pin, pins))

    def risk_of(self, pin: "int | str") -> "str | None":
        """Return what can go wrong with this pin as an output, on some boards."""
        if pin in _STRAPPING.get(self.family, ()):
            return "pin %s is a strapping pin, where a load can stop the board from booting" % pin
        if self.family == "ESP32" and pin in (16, 17):
            return "pin %s serves the flash or PSRAM of some modules, which then crash" % pin
        if pin in _REPL_UART.get(self.family, ()):
            return "pin %s is UART0's, so the REPL will answer only on the chip's own USB" % pin
        return None
