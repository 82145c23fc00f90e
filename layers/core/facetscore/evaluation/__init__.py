"""Measuring the product against labels."""
