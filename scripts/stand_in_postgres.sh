#!/bin/sh
# The entry point of the image that stands in for postgres:17. It does what that image documents
# for POSTGRES_USER, POSTGRES_PASSWORD_FILE, POSTGRES_DB and /docker-entrypoint-initdb.d.
set -eu
if [ "$(id -u)" = 0 ]; then
    POSTGRES_PASSWORD=$(cat "$POSTGRES_PASSWORD_FILE")
    export POSTGRES_PASSWORD
    chown postgres "$PGDATA"
    chmod 700 "$PGDATA"
    exec setpriv --reuid=postgres --regid=postgres --init-groups "$0" "$@"
fi

if [ ! -s "$PGDATA/PG_VERSION" ]; then
    printenv POSTGRES_PASSWORD | initdb --username="$POSTGRES_USER" --pwfile=/dev/stdin
    echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
    echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
    pg_ctl --options="-c listen_addresses=''" --wait start
    createdb --username="$POSTGRES_USER" "$POSTGRES_DB"
    for script in /docker-entrypoint-initdb.d/*.sh; do
        "$script"
    done
    pg_ctl --mode=fast --wait stop
fi
exec "$@"
