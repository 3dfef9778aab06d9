#!/bin/sh
# Run once by the Postgres image, on an empty volume.
createdb --username "$POSTGRES_USER" nightbench
