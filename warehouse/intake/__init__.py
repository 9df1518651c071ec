"""Turns files into typed rows and rejects."""
