"""Viper's built-in pointer types, for the type checker. A pointer takes a buffer or an address."""

from typing import Any

ptr8 = Any
ptr16 = Any
ptr32 = Any
uint = Any
