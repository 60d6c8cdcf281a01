"""Pictures particular to one lesson, kept here so that its cells stay short."""
