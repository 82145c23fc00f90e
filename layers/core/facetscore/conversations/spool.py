"""A scratch database on disk, so that what must wait for the end of the input takes no memory."""

import sqlite3


def scratch(schema: str) -> sqlite3.Connection:
    # An empty name gives a private temporary file, which SQLite deletes on closing.
    database = sqlite3.connect("", check_same_thread=False)
    database.executescript(f"PRAGMA journal_mode = OFF; {schema}")
    return database
