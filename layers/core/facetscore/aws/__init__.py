"""The AWS adapters of the storage ports, and what Lambda handlers share."""
