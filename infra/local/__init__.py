"""The stack of `template.yaml` on moto, with the real handlers."""
