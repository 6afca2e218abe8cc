"""Arrays and structs."""
