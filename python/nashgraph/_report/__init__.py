"""Findings and fitted models, in words."""
