"""Scaling, judging, comparing and describing clusterings: tables in, tables out."""
