"""The saved format, and files that survive a power cut. Nothing here knows a model."""


def __getattr__(name: str) -> object:  # until the device's files have moved off these
    if name in ("Curve", "from_record"):
        return getattr(__import__("streamfit._records", None, None, (name,)), name)
    if name in ("codec", "files"):
        return __import__("streamfit._saved." + name, None, None, ("__name__",))
    raise AttributeError(name)
