"""The one definition of every setting. Light to import, because the Snakefile does."""
