"""One module a format. Each tells its records by their structure, and finds the messages in them."""
