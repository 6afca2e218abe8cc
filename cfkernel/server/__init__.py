"""The simulated server round a page: its requests, and what it says about itself."""
