"""On real MicroPython, with a heap that has room in all but no large gap, nothing is lost."""

from streamfit._saved.codec import encode
from streamfit_cli.board.rows import read_history

# littlefs takes a block of 1 KB for each file that it opens, so a board needs that much anyway.
FRAGMENT = """
import gc
def fragment():
    gc.collect()
    blocks = [None] * 300
    try:
        for i in range(300):
            blocks[i] = bytearray(1400)
    except MemoryError:
        pass
    for i in range(0, 300, 2):
        blocks[i] = None
    gc.collect()
    for size in range(4000, 1750, -50):  # and plug any larger gap
        try:
            for i in range(0, 300, 2):
                blocks[i] = blocks[i] or bytearray(size)
        except MemoryError:
            pass
    assert gc.mem_free() > 30_000
    return blocks
"""


def run(micropython, code):
    return micropython(FRAGMENT + code, compiled=True, heap="300K")


def test_rows_the_trend_and_the_alarms_are_saved_and_restored(micropython, tmp_path):
    printed = run(
        micropython,
        """
import random
from streamfit.device import Monitor
def new(**settings):
    alarms = [{"below": 3, "within_s": 60}]
    return Monitor(lambda: 4 + random.random(), robust=True, alarms=alarms, **settings)
def log(rows):
    for _ in range(10 * rows):
        monitor.step(dt_ms=1000)
        monitor.poll()
woken, monitor = new(), new(log_s=10)
log(100)
monitor.save()
woken.restore()
plugs = fragment()
log(40)
monitor.save()
print(woken.restore(), woken.n == monitor.n, monitor.last_error)
""",
    )
    assert printed == "True True None\n"
    files = sorted((tmp_path / "streamfit.history").iterdir())
    assert len(read_history(path.read_bytes() for path in files).rows) == 140
    assert (tmp_path / "streamfit.trend").stat().st_size > 1800


def test_a_calibration_with_a_large_curve_is_saved(micropython, tmp_path):
    printed = run(
        micropython,
        """
import streamfit
from streamfit.device import Monitor
table = streamfit.TableRegression()
table.learn_many([x / 3 for x in range(60)], [x / 7 for x in range(60)])
curve = streamfit.Curve(table, low=0, high=19, raw_units="sensor")
gc.collect()
Monitor(lambda: 7).calibration.load(curve)
table, curve, monitor = None, None, Monitor(lambda: 7)
monitor.tare(timeout_s=0.01)
monitor.calibration.undo()
plugs = fragment()
monitor.tare(timeout_s=0.01)
plugs = None
print(monitor.read(), Monitor(lambda: 7).read())
""",
    )
    assert printed == "0.0 0.0\n"
    assert (tmp_path / "streamfit.calibration").stat().st_size > 1800


def test_a_long_record_streams_out_and_in(micropython, tmp_path):
    printed = run(
        micropython,
        """
from streamfit._saved.codec import Values, dump
from streamfit._saved.files import read, write
plugs = fragment()
rows = Values(50, (Values(40, (row + i / 64 for i in range(40))) for row in range(50)))
write("big", lambda emit: dump(["big", rows, "end"], emit))
print(read("big", lambda r: (len(r[1]), sum(int(64 * sum(row)) for row in r[1]), r[2]), lazy=True))
""",
    )
    rows = [[row + i / 64 for i in range(40)] for row in range(50)]
    assert printed == f"{(50, int(64 * sum(map(sum, rows))), 'end')}\n"
    saved = (tmp_path / "big").read_bytes()
    assert saved == encode(["big", rows, "end"]) and len(saved) > 9000


def test_weeks_in_a_tight_heap_leave_it_a_large_gap(micropython):
    code = """
        import gc, math, random
        from streamfit.device import Monitor
        seconds = 0
        def volts():
            return 4.1 - seconds / 1e7 + random.random() / 300 + math.sin(seconds / 13_751) / 50
        monitor = Monitor(volts, battery="li-ion", alarms=[{"below": 3.3, "within_s": 7200}])
        monitor.status()
        for step_s, count in (1, 1000), (10, 1000), (60, 1000), (600, 3000):
            for _ in range(count):
                seconds += step_s
                monitor.step(1000 * step_s)
        gc.collect()
        print(monitor.errors, gc.mem_free() < 50_000, len(bytearray(8000)))
    """
    assert micropython(code, compiled=True, heap="160K") == "0 True 8000\n"


def test_a_programs_own_threshold_stays(micropython):
    code = """
        import gc
        from streamfit.device import Monitor
        gc.threshold(4096)
        Monitor(lambda: 1)
        print(gc.threshold())
    """
    assert micropython(code, compiled=True, heap="160K") == "4096\n"


def test_time_goes_on_with_no_gap_for_the_kernel(micropython):
    code = """
        from streamfit._exact import kernel
        from streamfit.device import Monitor
        def no_gap(weights):
            raise MemoryError
        monitor = Monitor(lambda: count)
        kernel.new_slots = no_gap
        for count in range(40):  # every second step takes new sums
            monitor.step(10_000_000)
        print(monitor.errors, monitor.n, monitor.fit().slope)
    """
    assert micropython(code) == "0 40 0.0001\n"
