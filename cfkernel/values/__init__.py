"""CFML values, casts, scopes and errors."""
