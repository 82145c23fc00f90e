"""The command line. Commands import their use cases when run, so that `--help` stays quick."""
