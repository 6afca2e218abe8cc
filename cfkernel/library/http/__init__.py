"""`cfhttp`, with its mocks and its real requests."""
