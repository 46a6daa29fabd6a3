"""Every parameter, declared once. Flags, TOML files, forms and the reference come from here."""
