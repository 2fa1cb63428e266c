"""The saved format, and files that survive a power cut. Nothing here knows a model."""


def __getattr__(name: str) -> object:  # until the device's files have moved off these
    homes = {"Curve": "curve", "from_record": "records"}
    if name in homes:
        return getattr(__import__("streamfit._models." + homes[name], None, None, (name,)), name)
    if name in ("codec", "files"):
        return __import__("streamfit._saved." + name, None, None, ("__name__",))
    raise AttributeError(name)
