"""The written report of a fit."""
