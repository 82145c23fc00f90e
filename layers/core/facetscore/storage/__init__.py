"""The ports for blobs, queues, records and events, and their adapters for one machine."""
