"""Maths, bits, random numbers and number formats."""
