import signal

# A shell starts a background job with Ctrl+C ignored, and the tests of interrupts would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
