"""Moved to explorer.analysis.recalibration."""

from importlib import import_module

recalibrate = import_module("explorer.analysis.recalibration").recalibrate
