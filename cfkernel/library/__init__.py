"""Built-in functions and tags, by topic. Importing this package fills the registry."""
