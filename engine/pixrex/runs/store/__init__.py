"""The run folder and its files. Reading them needs no lock and no write access."""
