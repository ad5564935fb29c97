"""Fitting the models. Needs the `train` extra."""
