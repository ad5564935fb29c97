"""Predictors for the fitted models."""
