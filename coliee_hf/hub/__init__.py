"""Registration with the Hugging Face libraries, pipelines, model cards and publishing."""
