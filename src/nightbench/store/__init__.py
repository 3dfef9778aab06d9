"""Postgres. Every function is handed a psycopg2 connection."""
