"""The saved format, and files that survive a power cut. Nothing here knows a model."""
