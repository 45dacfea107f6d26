"""What each command prints, laid out for a `Screen`."""
