"""A few tests look inside the library as a board gets it, where private names are short."""

from streamfit_cli import bundle
from streamfit_cli.packing.naming import renamed

_LOOKED_AT = "_tally plain _capture quantile Values dump PLATFORM _sampler"


def with_short_names(code):
    short = bundle.short_names()
    return renamed("", code, {name: short[name] for name in _LOOKED_AT.split()})
