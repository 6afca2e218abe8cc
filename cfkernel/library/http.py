"""`cfhttp` and `cfhttpparam`."""
