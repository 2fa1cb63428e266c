"""The fit and its residuals as an image."""

import io
import textwrap
import warnings

from .. import terminal
from .analysis import Analysis
from .report import axis_label, equation
from .samples import Samples

FORMATS = ("png", "svg", "pdf")


def draw(samples: Samples, analysis: Analysis, image_format: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 6), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    xs, ys = ([float(sample[at]) for sample in analysis.shown] for at in (0, 1))
    top.plot(xs, ys, ".", label=f"{len(xs):,} of {analysis.fit.n:,} samples")
    top.plot(*zip(*analysis.curve(400), strict=True), label="fit")
    top.legend()
    bottom.plot(xs, [y - analysis.height(x) for x, y, _, _ in analysis.shown], ".")
    bottom.axhline(0, color="C1")
    bottom.set_ylabel("residuals")
    for write, text in (
        (top.set_title, equation(samples, analysis)),
        (top.set_ylabel, axis_label(samples.y)),
        (bottom.set_xlabel, axis_label(samples.x)),
    ):
        wrapped = textwrap.fill(terminal.printable(text), 80, max_lines=4)
        write(wrapped, parse_math=False, fontsize="medium")  # a header's $ is not TeX
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format=image_format, dpi=120)
    return image.getvalue()
