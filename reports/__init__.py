"""Stored results, and their text, JSON, JUnit, SARIF, Markdown and HTML views."""
