"""Programs -> measured runs. Nothing here knows of problems or verdicts."""
