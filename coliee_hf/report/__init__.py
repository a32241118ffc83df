"""What a person reads: report.html, and the tables of a comparison."""
