"""`report.html`, and the templates and charts that the dashboard shares with it."""
