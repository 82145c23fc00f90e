"""Test sets that evolve: generate prompts, run assistants on them, and improve the weak ones."""
