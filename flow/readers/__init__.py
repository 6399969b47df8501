"""The formats of users' files. Every kind of table becomes a `Table`, and is read one way."""
