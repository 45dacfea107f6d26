"""Files <-> Problem. Nothing outside this package knows where a problem came from."""
