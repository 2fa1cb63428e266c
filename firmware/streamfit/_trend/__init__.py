"""Readings against time: buckets, intervals, spikes and changes. No clock, pin or file."""
