"""Pages that are one file each, fetch nothing, and run no script but their own."""
