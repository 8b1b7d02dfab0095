"""Conditions and figures in words."""
