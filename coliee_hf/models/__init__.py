"""Running a model: finding and loading it, and what makes it quick."""
