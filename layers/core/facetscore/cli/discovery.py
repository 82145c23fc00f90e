"""Collects the commands of a package."""

import importlib
import pkgutil

import typer


def add_commands(parent: typer.Typer, package: str) -> None:
    """Add each module's `app`: a named one becomes a group, an unnamed one lends its commands."""
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        parent.add_typer(importlib.import_module(f"{package}.{module.name}").app)
